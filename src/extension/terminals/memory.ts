import * as vscode from 'vscode';
import {
  type Arrangement,
  currentArrangement,
  moveTo,
  type Place,
  placeOf,
  restoreFront,
  setLayout,
  soon,
} from '../groups';

/** A seat's terminal, or else the console of a duet. */
export interface TabReference {
  root: string;
  seat?: string;
  duet?: string;
}

export interface Tab extends TabReference {
  terminal: vscode.Terminal;
  /** Resolves once the editor has drawn it, and so given it its size. */
  drawn: Promise<void>;
  place?: Place;
}

type Remembered = TabReference & { place?: Place };

const OPEN_TABS = 'openSeatTerminals';
const ARRANGEMENT = 'editorArrangement';

/** The editor forgets an extension's terminals in a reload, so this keeps which were open, and where. */
export class TabMemory {
  /** Tabs from before the reload that are not back yet. */
  private awaited: Remembered[];
  private restoring = false;

  constructor(private readonly storage: vscode.Memento) {
    this.awaited = storage.get(OPEN_TABS, []);
  }

  async remember(tabs: Tab[]): Promise<void> {
    if (this.restoring) return;
    const places = tabs.map(({ terminal }) => placeOf(terminal));
    // A window that is closing loses its tabs one by one, and that is not how it should come back.
    const whole = places.every(Boolean);
    if (whole) for (const [index, tab] of tabs.entries()) tab.place = places[index];
    void this.storage.update(
      OPEN_TABS,
      tabs.map(({ root, seat, duet, place }) => ({ root, seat, duet, place })),
    );
    if (whole && tabs.length > 0) await this.storage.update(ARRANGEMENT, await currentArrangement());
  }

  /** Brings back those that are now `known`. Each is in front for a moment, since only that gives it its size. */
  async restore(
    known: (reference: TabReference) => boolean,
    open: (reference: TabReference, viewColumn?: vscode.ViewColumn) => Promise<Tab | undefined>,
  ): Promise<boolean> {
    const wanted = this.awaited.filter(known).sort((a, b) => (a.place?.index ?? 0) - (b.place?.index ?? 0));
    if (this.restoring || wanted.length === 0) return false;
    this.awaited = this.awaited.filter((reference) => !wanted.includes(reference));
    this.restoring = true;
    try {
      const arrangement = this.storage.get<Arrangement>(ARRANGEMENT);
      if (arrangement && arrangement.front.length !== vscode.window.tabGroups.all.length)
        await setLayout(arrangement.layout);
      // The tabs of one group come back in turn, and those of different groups together.
      for (const index of new Set(wanted.map(({ place }) => place?.index))) {
        const together = wanted.filter(({ place }) => place?.index === index);
        const tabs = await Promise.all(together.map(({ place, ...reference }) => open(reference, place?.column)));
        await soon(Promise.all(tabs.map((tab) => tab?.drawn)));
        for (const tab of tabs) if (tab) await moveTo(tab.terminal, { index });
      }
      if (arrangement) await restoreFront(arrangement);
      return true;
    } finally {
      this.restoring = false;
    }
  }
}
