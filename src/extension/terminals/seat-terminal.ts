import * as vscode from 'vscode';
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
  private closed = false;

  constructor(
    private seat: SeatView,
    private readonly env: Environment,
  ) {}

  open(size: Size | undefined): void {
    if (size) this.setDimensions(size);
  }

  setDimensions(size: Size): void {
    this.size = size;
    this.attachment?.resize(size);
    this.follow(this.seat);
  }

  handleInput(data: string): void {
    this.attachment?.input(data);
  }

  close(): void {
    this.closed = true;
    this.attachment?.close();
  }

  follow(seat: SeatView): void {
    this.seat = seat;
    if (this.closed || !this.size) return;
    const state = JSON.stringify([seat.terminal, seat.status, seat.since]);
    if (!this.attachment && seat.terminal && state !== this.tried) {
      this.tried = state;
      this.attach(seat.terminal, this.size);
    }
    if (seat.status === 'exited') this.say('The seat has exited. Pair Watch: Resume Seat continues its conversation.');
    else if (!this.attachment) this.say('Waiting for the seat…');
  }

  private attach(address: NonNullable<SeatView['terminal']>, size: Size): void {
    const scrollback = vscode.workspace.getConfiguration('terminal.integrated').get('scrollback', 1000);
    this.attachment = new Attachment(address, this.env, { scrollback, write: (text) => this.written.fire(text) }, size);
    this.notice = undefined;
    void this.attachment.ended.then((wasShown) => {
      this.attachment = undefined;
      // The next session may be there already.
      if (wasShown) this.tried = undefined;
      this.follow(this.seat);
    });
  }

  private say(notice: string): void {
    if (notice !== this.notice) this.written.fire(`\r\n\x1b[0;2m${notice}\x1b[m\r\n`);
    this.notice = notice;
  }
}
