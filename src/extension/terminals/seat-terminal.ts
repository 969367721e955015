import * as vscode from 'vscode';
import { oneLine } from '../../core/text';
import type { SeatView } from '../../core/views';
import type { Environment } from '../../system/environment';
import { Attachment, type Size } from './attachment';

/** A seat's tab. It outlasts the seat's tmux session, and attaches to the next one when the seat is resumed. */
export class SeatTerminal implements vscode.Pseudoterminal {
  private readonly written = new vscode.EventEmitter<string>();
  readonly onDidWrite = this.written.event;
  private attachment?: Attachment;
  private size?: Size;
  /** The state of the seat in which attaching was last tried. */
  private tried?: string;
  private notice?: string;
  private shown = false;
  private step?: string;
  private closed = false;

  constructor(
    private seat: SeatView,
    private readonly env: Environment,
    private readonly resized: () => void,
  ) {}

  open(size: Size | undefined): void {
    if (size) this.setDimensions(size);
  }

  setDimensions(size: Size): void {
    this.size = size;
    this.attachment?.resize(size);
    this.render();
    this.resized();
  }

  handleInput(data: string): void {
    this.attachment?.input(data);
  }

  close(): void {
    this.closed = true;
    this.attachment?.close();
  }

  /** `step` is what the watcher is doing for the task, such as making its worktree. */
  follow(seat: SeatView, step: string | undefined): void {
    this.seat = seat;
    this.step = step;
    this.render();
  }

  private get state(): string {
    return JSON.stringify([this.seat.terminal, this.seat.status, this.seat.since]);
  }

  private render(): void {
    const { seat, state } = this;
    if (this.closed || !this.size) return;
    if (!this.attachment && seat.terminal && state !== this.tried) {
      this.tried = state;
      this.attach(seat.terminal, this.size);
    }
    if (seat.status === 'exited') this.say('The seat has exited. Resume Seat continues its conversation.');
    else if (!this.attachment) this.say(`${oneLine(this.step ?? 'Waiting for the seat', this.size.columns - 2)}…`);
  }

  private attach(address: NonNullable<SeatView['terminal']>, size: Size): void {
    const scrollback = vscode.workspace.getConfiguration('terminal.integrated').get('scrollback', 1000);
    const write = (text: string): void => {
      this.shown = true;
      this.notice = undefined;
      this.written.fire(text);
    };
    this.attachment = new Attachment(address, this.env, { scrollback, write }, size);
    void this.attachment.ended.then((isThere) => {
      this.attachment = undefined;
      // The next session may be there already. If not, it comes with a change of the seat.
      this.tried = isThere ? undefined : this.state;
      this.render();
    });
  }

  private say(notice: string): void {
    if (notice === this.notice) return;
    // The first notice goes below all that the program drew, and the next takes its place.
    const place = this.notice === undefined && this.shown ? '\x1b[r\x1b[999B\r\n\n' : '\r\x1b[K';
    this.written.fire(`${place}\x1b[0;2m${notice}\x1b[m`);
    this.notice = notice;
  }
}
