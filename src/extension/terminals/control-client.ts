import { execa } from 'execa';
import type { Environment } from '../../system/environment';

export interface TerminalAddress {
  socket: string;
  session: string;
}

interface Batch {
  size: number;
  replies: string[][];
  done?: (replies: string[][]) => void;
}

/**
 * A tmux client in control mode. Text is latin1, one character to a byte, because tmux cuts its output anywhere.
 * Replies and output come by callback: their order is what ties a captured screen to the output that follows it.
 */
export class ControlClient {
  /** Resolves when tmux has let go: the session ended, there was none, or `close` was called. */
  readonly ended: Promise<unknown>;
  private readonly child;
  private readonly batches: Batch[] = [];
  private block?: { guard: string; lines: string[] };
  private partialLine = '';

  constructor(
    { socket, session }: TerminalAddress,
    env: Environment,
    private readonly onOutput: (pane: string, bytes: Buffer) => void,
  ) {
    // -N: a missing server is not started.
    this.child = execa('tmux', ['-N', '-u', '-S', socket, '-C', 'attach', '-t', `=${session}`], {
      cwd: '/',
      env,
      extendEnv: false,
      stderr: 'ignore',
      buffer: false,
      reject: false,
    });
    this.ended = this.child;
    this.child.stdout.setEncoding('latin1').on('data', (chunk: string) => {
      const lines = (this.partialLine + chunk).split('\n');
      this.partialLine = lines.pop() ?? '';
      for (const line of lines) this.read(line);
    });
  }

  /** tmux runs the commands with no output between them. `done` is not called if one fails. */
  run(commands: string[], done?: Batch['done']): void {
    if (!this.child.stdin.writable) return;
    this.batches.push({ size: commands.length, replies: [], done });
    this.child.stdin.write(`${commands.join(' ; ')}\n`);
  }

  close(): void {
    this.child.stdin.end();
  }

  private read(line: string): void {
    if (this.block) {
      const { guard, lines } = this.block;
      if (line !== `%end ${guard}` && line !== `%error ${guard}`) return void lines.push(line);
      this.block = undefined;
      // The last field is 1 for this client's own commands.
      if (guard.endsWith(' 1')) this.reply(lines, line.startsWith('%end'));
    } else if (line.startsWith('%begin ')) {
      this.block = { guard: line.slice('%begin '.length), lines: [] };
    } else {
      const [, pane, data] = /^%output (%\d+) (.*)$/s.exec(line) ?? [];
      if (pane && data) this.onOutput(pane, fromOctal(data));
    }
  }

  private reply(lines: string[], succeeded: boolean): void {
    const batch = this.batches[0];
    batch?.replies.push(lines);
    // After a failure tmux drops the rest of the line.
    if (!batch || (succeeded && batch.replies.length < batch.size)) return;
    this.batches.shift();
    if (succeeded) batch.done?.(batch.replies);
  }
}

/** Asked by an ordinary client. One in control mode that connects while a session closes can crash the server. */
export async function hasSession({ socket, session }: TerminalAddress, env: Environment): Promise<boolean> {
  const options = { cwd: '/', env, extendEnv: false, stdio: 'ignore', reject: false } as const;
  return !(await execa('tmux', ['-N', '-S', socket, 'has-session', '-t', `=${session}`], options)).failed;
}

export function fromOctal(text: string): Buffer {
  const bytes = text.replace(/\\([0-7]{3})/g, (_, digits) => String.fromCharCode(Number.parseInt(digits, 8)));
  return Buffer.from(bytes, 'latin1');
}
