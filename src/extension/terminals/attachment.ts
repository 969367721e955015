import type { Environment } from '../../system/environment';
import { ControlClient, hasSession, type TerminalAddress } from './control-client';
import { OutputFilter } from './output-filter';
import { captureCommands, readScreen } from './screen';

export interface Size {
  columns: number;
  rows: number;
}

export interface Display {
  write(text: string): void;
  /** How many lines of history it keeps. */
  scrollback: number;
}

/**
 * Flow control. An extension's terminal cannot push back, so every so often we ask it for its status: the answer
 * shows that it has drawn everything before the question.
 */
const STATUS_QUERY = '\x1b[5n';
const STATUS_REPLY = '\x1b[0n';
const CHARACTERS_PER_QUERY = 32_768;
const MOST_UNANSWERED = 8;

/** The editor tells of a new width before it takes it, so what the program draws meanwhile comes out wrapped. */
const RESIZE_SETTLES_MS = 500;

/** Until it is told the display's colours, tmux tells programs that text and background are both black. */
const COLOUR_QUERIES = '\x1b]10;?\x1b\\\x1b]11;?\x1b\\';
// biome-ignore lint/suspicious/noControlCharactersInRegex: escape sequences are the subject
const COLOUR_REPLY = /^\x1b\](1[01];rgb:[\da-f/]+)(?:\x07|\x1b\\)$/i;

const PASTE_START = '\x1b[200~';
const PASTE_END = '\x1b[201~';
const KEYS_PER_COMMAND = 256;

/** Joins one display to one tmux session. A display that falls behind skips ahead; it never slows the seat. */
export class Attachment {
  /** Resolves when tmux lets go, to whether there is a session to attach to again. */
  readonly ended: Promise<boolean>;
  private readonly client: ControlClient;
  private readonly target: string;
  private pane?: string;
  private state: 'drawing' | 'live' | 'paused' = 'drawing';
  private filter = new OutputFilter();
  private tmuxAnswersColours = false;
  private sinceQuery = 0;
  private unanswered = 0;
  private settling?: NodeJS.Timeout;

  constructor(
    address: TerminalAddress,
    env: Environment,
    private readonly display: Display,
    private size: Size,
  ) {
    this.target = `=${address.session}:`;
    this.client = new ControlClient(address, env, (pane, bytes) => {
      if (this.state === 'live' && pane === this.pane) this.show(bytes);
    });
    this.ended = this.client.ended.then(() => this.pane !== undefined && hasSession(address, env));
    // Only a tmux that answers colour queries itself takes this flag.
    this.client.run(["refresh-client -r ''"], () => {
      this.tmuxAnswersColours = true;
    });
    this.resize(size);
    this.draw();
  }

  resize(size: Size): void {
    if (size.columns !== this.size.columns) {
      clearTimeout(this.settling);
      this.settling = setTimeout(() => this.state !== 'paused' && this.draw(), RESIZE_SETTLES_MS);
    }
    this.size = size;
    this.client.run([`refresh-client -C ${size.columns}x${size.rows}`]);
  }

  input(data: string): void {
    const colour = this.tmuxAnswersColours && COLOUR_REPLY.exec(data)?.[1];
    if (data === STATUS_REPLY) this.caughtUp();
    else if (colour) this.client.run([`refresh-client -r "${this.pane}:\\033]${colour}\\007"`]);
    else if (data.startsWith(PASTE_START) && data.endsWith(PASTE_END)) {
      this.paste(data.slice(PASTE_START.length, -PASTE_END.length));
    } else this.type(data);
  }

  close(): void {
    clearTimeout(this.settling);
    this.state = 'drawing';
    this.client.close();
  }

  private draw(): void {
    this.state = 'drawing';
    this.client.run(captureCommands(this.target, this.display.scrollback), (replies) => {
      const { pane, drawing, pending } = readScreen(replies);
      this.pane = pane;
      this.filter = new OutputFilter(this.tmuxAnswersColours);
      this.state = 'live';
      if (this.tmuxAnswersColours) this.display.write(COLOUR_QUERIES);
      this.display.write(drawing);
      this.show(pending);
    });
  }

  private show(bytes: Buffer): void {
    const text = this.filter.push(bytes);
    this.display.write(text);
    this.sinceQuery += text.length;
    if (this.sinceQuery < CHARACTERS_PER_QUERY) return;
    this.sinceQuery = 0;
    this.display.write(STATUS_QUERY);
    if (++this.unanswered < MOST_UNANSWERED) return;
    this.state = 'paused';
    this.client.run([`refresh-client -A '${this.pane}:pause'`]);
  }

  private caughtUp(): void {
    this.unanswered = Math.max(0, this.unanswered - 1);
    if (this.state !== 'paused' || this.unanswered > 0) return;
    this.client.run([`refresh-client -A '${this.pane}:continue'`]);
    this.draw();
  }

  private type(keys: string): void {
    const hex = [...Buffer.from(keys)].map((byte) => byte.toString(16));
    for (let start = 0; start < hex.length; start += KEYS_PER_COMMAND) {
      this.client.run([`send-keys -t ${this.target} -H ${hex.slice(start, start + KEYS_PER_COMMAND).join(' ')}`]);
    }
  }

  /** tmux puts the paste marks back if the program asked for them. Text must not be able to end its own paste. */
  private paste(text: string): void {
    const bytes = [...Buffer.from(text.replaceAll('\x1b', '').replaceAll('\0', ''))];
    const octal = bytes.map((byte) => `\\${byte.toString(8).padStart(3, '0')}`).join('');
    const buffer = `-b pair-watch-${process.pid}`;
    this.client.run([`set-buffer ${buffer} -- "${octal}"`, `paste-buffer -dpr ${buffer} -t ${this.target}`]);
  }
}
