import * as vscode from 'vscode';
import { inert, oneLine } from '../../../core/text';
import type { Audits } from '../audits';
import { type AuditReference, type ReviewedWork, workKey } from '../subject';
import { type LineMark, lineMarks } from './line-marks';
import { type FileVersion, queryOf, schemes } from './uris';

/** Findings also say their first words at the end of the line, in this colour. */
const COLOURS: Record<LineMark['kind'], string | undefined> = {
  block: 'editorError.foreground',
  warn: 'editorWarning.foreground',
  info: 'editorInfo.foreground',
  held: undefined,
  unheld: undefined,
  'not-tried': undefined,
};

/** Findings and test evidence beside the lines of the editor's own diffs. They take no room from the code. */
export class Gutter implements vscode.Disposable {
  /** For each piece of work, the round that the person opened last. */
  private readonly shown = new Map<
    string,
    { reference: AuditReference; subject?: Promise<ReviewedWork | undefined> }
  >();
  private readonly types = new Map<string, vscode.TextEditorDecorationType>();
  private readonly listeners: vscode.Disposable;

  constructor(
    private readonly audits: Audits,
    private readonly extension: vscode.Uri,
  ) {
    this.listeners = vscode.Disposable.from(
      vscode.window.onDidChangeVisibleTextEditors(() => this.drawAll()),
      audits.onDidChange((concerns) => this.reload(concerns)),
    );
    this.drawAll();
  }

  show(subject: ReviewedWork): void {
    const { reference } = subject;
    this.shown.set(workKey(reference), { reference, subject: Promise.resolve(subject) });
    this.drawAll();
  }

  dispose(): void {
    for (const owned of [this.listeners, ...this.types.values()]) owned.dispose();
  }

  /** The review and the test evidence can arrive while a diff is open. */
  private reload(concerns: (reference: AuditReference) => boolean): void {
    for (const [key, { reference }] of this.shown) {
      if (concerns(reference)) this.shown.set(key, { reference });
    }
    this.drawAll();
  }

  /** Work that has not been audited has no marks, and its review page says why. */
  private load(reference: AuditReference): Promise<ReviewedWork | undefined> {
    return this.audits.load(reference).catch(() => undefined);
  }

  private drawAll(): void {
    for (const [editor, version] of ourEditors()) {
      const { reference = version, subject = this.load(reference) } = this.shown.get(workKey(version)) ?? {};
      this.shown.set(workKey(version), { reference, subject });
      void subject.then(
        (loaded) => loaded && this.draw(editor, lineMarks(loaded, editor.document.uri.path.slice(1), version)),
      );
    }
  }

  private draw(editor: vscode.TextEditor, marks: LineMark[]): void {
    const { document } = editor;
    for (const [kind, colour] of Object.entries(COLOURS)) {
      const decorations = marks
        .filter((mark) => mark.kind === kind)
        .map(({ start, end, title, text }) => ({
          range: document.validateRange(
            new vscode.Range(Math.max(start, 1) - 1, 0, Math.max(end, 1) - 1, Number.MAX_SAFE_INTEGER),
          ),
          hoverMessage: hoverOf(title, text),
          renderOptions: colour ? { after: { contentText: ` ${oneLine(text, 60)} ` } } : undefined,
        }));
      editor.setDecorations(this.typeOf(kind, colour), decorations);
    }
  }

  private typeOf(kind: string, colour?: string): vscode.TextEditorDecorationType {
    const color = colour && new vscode.ThemeColor(colour);
    const type =
      this.types.get(kind) ??
      vscode.window.createTextEditorDecorationType({
        gutterIconPath: vscode.Uri.joinPath(this.extension, 'media', 'gutter', `${kind}.svg`),
        gutterIconSize: 'contain',
        overviewRulerColor: color,
        after: color
          ? {
              color,
              backgroundColor: new vscode.ThemeColor('editor.background'),
              margin: '0 0 0 3ch',
              fontStyle: 'italic',
            }
          : undefined,
      });
    this.types.set(kind, type);
    return type;
  }
}

/** The editor escapes text with spaces at which no line breaks. */
function hoverOf(title: string, text: string): vscode.MarkdownString {
  const { value } = new vscode.MarkdownString().appendText(inert(text));
  return new vscode.MarkdownString(`**${title}**\n\n${value.replace(/(?<=[^\n;])&nbsp;/g, ' ')}`);
}

function ourEditors(): [vscode.TextEditor, FileVersion][] {
  return vscode.window.visibleTextEditors
    .filter(({ document }) => document.uri.scheme === schemes.file)
    .map((editor) => [editor, queryOf<FileVersion>(editor.document.uri)]);
}
