import { setTimeout as sleep } from 'node:timers/promises';
import { fenced } from '../../core/text';
import { captureScreen, type Pane, sendKeys } from '../../system/tmux';
import type { SeatEvent, SeatPrompt } from '../agent';
import type { LaunchRecord } from './files';
import { type Menu, nextKey, readMenu } from './menu';

interface DialogContext {
  socket: string;
  pane: Pane;
  launch: LaunchRecord;
  saveLaunch(): void;
  emit(event: SeatEvent): void;
  giveUp(reason: string): Promise<void>;
}

const [LOOK_AGAIN, STOP] = ['I have dealt with it', 'Stop this seat'];
const ONLY_IN_TERMINAL =
  'Claude Code is waiting on a screen that only its terminal can answer. Open the seat to go on.';
const UNKNOWN = 'unknown';
/** Claude Code ignores keys for a moment after it draws a dialog. */
const KEY_PAUSE_MS = 250;

/** A resized terminal wraps the same dialog differently. */
const identity = (menu: Menu): string => menu.text.replace(/\s/g, '');

/** Dialogs that fire no hook, and so are read from the screen. The open one is on disk, for the next watcher. */
export class Dialogs {
  private announced = false;
  private answering = false;

  constructor(private readonly seat: DialogContext) {}

  get isOpen(): boolean {
    return this.seat.launch.dialog?.text !== undefined;
  }

  private get id(): string {
    return `dialog-${this.seat.launch.id}-${this.seat.launch.dialog?.number}`;
  }

  /** Puts a start-up menu to the person, and closes one that has gone. Returns whether there is one. */
  showMenu(screen: string): boolean {
    if (this.answering) return true;
    const menu = readMenu(screen);
    if (menu) {
      const question = { question: menu.title, options: menu.options, detail: fenced(menu.text), freeText: false };
      this.show(identity(menu), { kind: 'startup', questions: [question] });
    } else if (this.seat.launch.dialog?.text !== UNKNOWN) this.close();
    return menu !== undefined;
  }

  showUnknown(kind: SeatPrompt['kind'], screen: string, question = ONLY_IN_TERMINAL): void {
    const detail = fenced(screen || '(The screen is empty.)');
    this.show(UNKNOWN, { kind, questions: [{ question, options: [LOOK_AGAIN, STOP], detail, freeText: false }] });
  }

  close(): void {
    if (!this.isOpen || this.answering) return;
    this.seat.emit({ type: 'prompt-closed', id: this.id });
    this.forget();
  }

  async answer(id: string, [answer = '']: string[]): Promise<void> {
    const asked = this.seat.launch.dialog?.text;
    if (id !== this.id || asked === undefined || this.answering) return;
    this.answering = true;
    try {
      if (asked !== UNKNOWN) await this.choose(asked, answer);
      else if (answer === STOP) await this.seat.giveUp('Stopped at a screen that was waiting for an answer.');
      // If the dialog is still there, it is asked afresh.
      this.forget();
    } finally {
      this.answering = false;
    }
  }

  /** One key at a time, each only while the screen shows the very dialog that the person answered. */
  private async choose(asked: string, answer: string): Promise<void> {
    const { socket, pane } = this.seat;
    let confirmed = false;
    for (let looks = 0; looks < 20; looks++) {
      await sleep(KEY_PAUSE_MS);
      const menu = readMenu(await captureScreen(socket, pane));
      if (!menu || identity(menu) !== asked || !menu.options.includes(answer)) return;
      // A second Enter could land on the next dialog.
      if (confirmed) continue;
      const key = nextKey(menu, answer);
      confirmed = key === 'Enter' || key === 'Escape';
      await sendKeys(socket, pane, [key]);
      if (!confirmed) await this.cursorLeaves(menu.selected);
    }
  }

  /** A key sent on the strength of a stale screen would overshoot. */
  private async cursorLeaves(row: number): Promise<void> {
    for (let looks = 0; looks < 40; looks++) {
      if (readMenu(await captureScreen(this.seat.socket, this.seat.pane))?.selected !== row) return;
      await sleep(50);
    }
  }

  private show(text: string, prompt: Omit<SeatPrompt, 'id'>): void {
    const { launch } = this.seat;
    if (launch.dialog?.text !== text) {
      this.close();
      launch.dialog = { number: (launch.dialog?.number ?? 0) + 1, text };
      this.seat.saveLaunch();
    } else if (this.announced) return;
    this.announced = true;
    this.seat.emit({ type: 'prompt-opened', prompt: { id: this.id, ...prompt } });
  }

  private forget(): void {
    this.seat.launch.dialog = { number: this.seat.launch.dialog?.number ?? 0 };
    this.seat.saveLaunch();
  }
}
