import { StringDecoder } from 'node:string_decoder';

/** Each pattern is what follows ESC. */
const DROPPED = [
  // Queries that tmux has answered already. The editor's second answer would arrive as typing.
  String.raw`\[(?:[>=]?0?c|\??[56]n|>0?q|\?[\d;]+\$p|1[468]t)`,
  // Keyboard modes cannot be read back from tmux, so keys would change their meaning after a reload.
  String.raw`\[(?:[?<>=][\d;]*u|>4(?:;\d)?m)`,
  // The editor always marks pastes; tmux knows whether the program wants the marks.
  String.raw`\[\?2004l`,
  // A window title, in a form that only tmux understands.
  String.raw`k[^\x1b]*\x1b\\`,
];
const dropped = new RegExp(String.raw`\x1b(?:${DROPPED.join('|')})`, 'g');
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are the subject
const colourQuery = /\x1b\]1[01];\?(?:\x07|\x1b\\)/g;
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are the subject
const unfinished = /\x1b(?:\[[0-?]{0,256}[ -/]?|[\]Pk_][^\x07\x1b]{0,65536}\x1b?|[ -/])?$/;

/** Turns a pane's bytes into text for the editor. What it returns never ends inside a character or a sequence. */
export class OutputFilter {
  private readonly decoder = new StringDecoder('utf8');
  private held = '';

  constructor(private readonly tmuxAnswersColours = false) {}

  push(bytes: Buffer): string {
    const text = this.held + this.decoder.write(bytes);
    this.held = unfinished.exec(text)?.[0] ?? '';
    const shown = text.slice(0, text.length - this.held.length).replace(dropped, '');
    return this.tmuxAnswersColours ? shown.replace(colourQuery, '') : shown;
  }
}
