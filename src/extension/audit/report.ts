import * as vscode from 'vscode';
import type { Claim, Evidence } from '../../core/audit';
import { describeError } from '../../core/errors';
import { fenced, inert } from '../../core/text';
import type { Audits } from './audits';
import type { Findings } from './findings';
import { ReadOnlyFiles } from './read-only-files';
import { type ReportText, reportText } from './report-text';
import { type AuditReference, type Subject, sameWork, staleness } from './subject';
import { queryOf, reportUri, schemes } from './uris';

const EVIDENCE_NAMES = { diff: 'the diff', log: 'the log', transcript: 'the transcript record' };

/** The sign tells verdicts apart without colour. */
function decoration(colour: string, look: { sign?: string; background?: string }): vscode.TextEditorDecorationType {
  const color = new vscode.ThemeColor(colour);
  return vscode.window.createTextEditorDecorationType({
    backgroundColor: look.background && new vscode.ThemeColor(look.background),
    borderColor: color,
    borderStyle: look.background ? 'solid' : 'dotted',
    borderWidth: '0 0 1px 0',
    before: look.sign ? { contentText: look.sign, color, fontWeight: 'bold', margin: '0 0.3em 0 0' } : undefined,
  });
}

/** Reports as read-only documents, with each claim marked where it was made. */
export class Reports implements vscode.HoverProvider, vscode.Disposable {
  private readonly files = new ReadOnlyFiles(schemes.report, (uri) => this.read(uri));
  private readonly shown = new Map<string, ReportText & { subject: Subject }>();
  private readonly marks: Record<Claim['status'], vscode.TextEditorDecorationType> = {
    verified: decoration('charts.green', { background: 'diffEditor.insertedLineBackground' }),
    contradicted: decoration('errorForeground', { sign: '✗', background: 'diffEditor.removedTextBackground' }),
    unproven: decoration('problemsWarningIcon.foreground', { sign: '?' }),
    unchecked: decoration('descriptionForeground', {}),
  };
  private readonly heading = vscode.window.createTextEditorDecorationType({ fontWeight: 'bold' });
  private readonly faded = vscode.window.createTextEditorDecorationType({ opacity: '0.6' });
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly audits: Audits,
    private readonly findings: Findings,
  ) {
    this.listeners = vscode.Disposable.from(
      vscode.languages.registerHoverProvider({ scheme: schemes.report }, this),
      vscode.window.onDidChangeVisibleTextEditors(() => this.decorate()),
      vscode.workspace.onDidChangeTextDocument(({ document }) => {
        if (document.uri.scheme === schemes.report) this.decorate();
      }),
      vscode.workspace.onDidCloseTextDocument(({ uri, isClosed }) => isClosed && this.shown.delete(uri.toString())),
      audits.onDidChange(({ reference }) => {
        for (const { uri } of vscode.workspace.textDocuments) {
          if (uri.scheme === schemes.report && sameWork(queryOf<AuditReference>(uri), reference)) this.files.touch(uri);
        }
      }),
    );
  }

  async open({ name, reference }: Subject): Promise<void> {
    const uri = reportUri(name, reference);
    this.files.touch(uri);
    await vscode.window.showTextDocument(uri, { viewColumn: vscode.ViewColumn.One });
  }

  provideHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const shown = this.shown.get(document.uri.toString());
    const at = document.offsetAt(position);
    const marks = shown?.marks.filter(({ start, end }) => start <= at && at <= end) ?? [];
    if (!shown || !marks[0]) return undefined;
    const contents = marks.flatMap(({ claim }) => hoverOf(claim, shown.subject));
    return new vscode.Hover(contents, rangeIn(document, marks[0].start, marks[0].end));
  }

  private async read(uri: vscode.Uri): Promise<string> {
    try {
      const subject = await this.audits.load(queryOf<AuditReference>(uri));
      this.findings.restore(subject);
      const laidOut = reportText(subject);
      this.shown.set(uri.toString(), { ...laidOut, subject });
      // Verdicts can change while the text stays the same.
      this.decorate();
      return laidOut.text;
    } catch (error) {
      return this.shown.get(uri.toString())?.text ?? describeError(error);
    }
  }

  dispose(): void {
    for (const owned of [this.listeners, this.files, this.heading, this.faded, ...Object.values(this.marks)]) {
      owned.dispose();
    }
  }

  private decorate(): void {
    for (const editor of vscode.window.visibleTextEditors) {
      const { document } = editor;
      const shown = this.shown.get(document.uri.toString());
      if (!shown) continue;
      const { subject, marks, headingEnd, text } = shown;
      editor.setDecorations(this.heading, [rangeIn(document, 0, headingEnd)]);
      editor.setDecorations(this.faded, staleness(subject) ? [rangeIn(document, headingEnd, text.length)] : []);
      for (const [status, type] of Object.entries(this.marks)) {
        const marked = marks.filter(({ claim }) => claim.status === status);
        editor.setDecorations(
          type,
          marked.map(({ start, end }) => rangeIn(document, start, end)),
        );
      }
    }
  }
}

function rangeIn(document: vscode.TextDocument, start: number, end: number): vscode.Range {
  return new vscode.Range(document.positionAt(start), document.positionAt(end));
}

/** Evidence quotes the agent, so it stands in code blocks, and apart from the links that we trust. */
function hoverOf({ status, evidence }: Claim, { reference }: Subject): vscode.MarkdownString[] {
  const linkTo = (item: Evidence): vscode.MarkdownString[] => {
    if (item.kind === 'note') return [];
    // The editor decodes a link twice, so a percent sign in a file's name must not be left in it.
    const target = encodeURIComponent(JSON.stringify([reference, { ...item, text: '' }]).replaceAll('%', '\\u0025'));
    const link = new vscode.MarkdownString(
      `[Open ${EVIDENCE_NAMES[item.kind]}](<command:pairWatch.openEvidence?${target}>)`,
    );
    link.isTrusted = { enabledCommands: ['pairWatch.openEvidence'] };
    return [link];
  };
  return [
    new vscode.MarkdownString(`This claim is **${status}**.`),
    ...evidence.flatMap((item) => [new vscode.MarkdownString(fenced(inert(item.text))), ...linkTo(item)]),
  ];
}
