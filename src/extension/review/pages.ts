import * as vscode from 'vscode';
import { columnForPage } from '../groups';
import type { PageServices, ReviewPage } from './page';
import type { PageState } from './page/messages';
import { type AuditReference, workKey } from './subject';

const VIEW_TYPE = 'pairWatch.review';

interface Tab {
  root: string;
  panel: vscode.WebviewPanel;
  page: Promise<ReviewPage>;
}

/** The window's review pages: one tab to a piece of work, and the same tabs again after a reload. */
export class Pages implements vscode.Disposable {
  private readonly tabs = new Map<string, Tab>();
  private readonly references = new WeakMap<vscode.WebviewPanel, ReviewPage>();
  private readonly serializer = vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
    deserializeWebviewPanel: async (panel, state?: { reference?: AuditReference }) => {
      // The editor brings a background tab back only once it is shown, and by then it may have been opened anew.
      if (!state?.reference || this.tabs.has(workKey(state.reference))) return panel.dispose();
      void (await this.adopt(panel, state.reference).page).show(state.reference);
    },
  });

  constructor(private readonly services: PageServices) {}

  /** What the page in front shows. */
  get active(): AuditReference | undefined {
    const panel = [...this.tabs.values()].find(({ panel }) => panel.active)?.panel;
    return panel && this.references.get(panel)?.reference;
  }

  async open(reference: AuditReference, section?: PageState['reveal']['section']): Promise<void> {
    const known = this.tabs.get(workKey(reference));
    known?.panel.reveal();
    const create = (): vscode.WebviewPanel =>
      vscode.window.createWebviewPanel(VIEW_TYPE, 'Review', columnForPage(), { enableFindWidget: true });
    await (await (known ?? this.adopt(create(), reference)).page).show(reference, section);
  }

  closeAll(root: string): void {
    for (const tab of this.tabs.values()) if (tab.root === root) tab.panel.dispose();
  }

  dispose(): void {
    this.serializer.dispose();
  }

  private adopt(panel: vscode.WebviewPanel, reference: AuditReference): Tab {
    const page = import('./page').then(({ ReviewPage }) => {
      const made = new ReviewPage(panel, reference, this.services);
      this.references.set(panel, made);
      return made;
    });
    const tab = { root: reference.root, panel, page };
    panel.iconPath = vscode.Uri.joinPath(this.services.extension, 'media', 'icon.png');
    panel.onDidDispose(() => this.tabs.delete(workKey(reference)));
    this.tabs.set(workKey(reference), tab);
    return tab;
  }
}
