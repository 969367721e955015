import { clearLine, createInterface, cursorTo } from 'node:readline';
import type { Cli } from '../../core/candidate';
import { describeError, PairWatchError } from '../../core/errors';
import { inert } from '../../core/text';
import type { Client } from '../../protocol/client';
import { captureScreen, findPane } from '../../system/tmux';
import { timelineFeed } from '../timeline-feed';
import { type ConsoleCommand, complete, help, parseCommand } from './language';

/** Where the console runs: a tmux pane, a pipe, or a terminal of the editor. */
export interface ConsoleHost {
  task: string;
  input: NodeJS.ReadableStream;
  output: NodeJS.WritableStream;
  interactive: boolean;
  call: Client['call'];
  /** Calls the listener whenever the watcher's state may have changed. */
  onChange(listener: () => void): void;
  focus(cli: Cli): Promise<void>;
}

const PROMPT = 'duet> ';
const BRACKETED_PASTE = { on: '\x1b[?2004h', off: '\x1b[?2004l' };
const CLEAR_SCREEN = '\x1b[H\x1b[2J';
/** The person has just typed these themselves. */
const NOT_ECHOED = ['person.said', 'seat.launched'];

/** Reads commands until /quit or the end of the input. Resolves to whether all of them worked. */
export async function runConsole(host: ConsoleHost): Promise<boolean> {
  const { input, output, interactive } = host;
  const lines = createInterface({
    input,
    output: interactive ? output : undefined,
    terminal: interactive,
    prompt: PROMPT,
    completer: complete,
    historySize: 500,
  });
  let open = true;
  const print = (text: string): void => {
    if (!text) return;
    if (interactive && open) cursorTo(output, 0) && clearLine(output, 0);
    output.write(`${inert(text)}\n`);
    if (interactive && open) lines.prompt(true);
  };
  const feed = timelineFeed(host.task, ({ type, text }) => NOT_ECHOED.includes(type) || print(`• ${text}`), Date.now());
  // A failed call means that the watcher has gone; the next one catches up.
  host.onChange(() => open && feed(host.call).catch(() => {}));

  let allWorked = true;
  let queue = Promise.resolve();
  const submit = async (text: string): Promise<void> => {
    try {
      const command = parseCommand(text);
      if (command.type === 'quit') lines.close();
      else if (command.type === 'clear') output.write(CLEAR_SCREEN);
      else print(await perform(host, command));
    } catch (error) {
      allWorked = false;
      print(describeError(error));
    }
  };
  let pasting = false;
  let earlier = '';
  input.on('keypress', (_, key?: { name?: string }) => {
    if (key?.name?.startsWith('paste-')) pasting = key.name === 'paste-start';
  });
  lines.on('line', (line) => {
    const continues = pasting || line.endsWith('\\');
    const text = earlier + (continues && !pasting ? line.slice(0, -1) : line);
    earlier = continues ? `${text}\n` : '';
    lines.setPrompt(continues ? '…     ' : PROMPT);
    if (!continues && text.trim()) queue = queue.then(() => submit(text));
    if (interactive) queue = queue.then(() => (open ? lines.prompt(true) : undefined));
  });
  if (interactive) {
    output.write(BRACKETED_PASTE.on);
    print('Write to @claude, @codex or @both. /help lists the commands.');
  }
  await new Promise((resolve) => lines.once('close', resolve));
  open = false;
  await queue;
  if (interactive) output.write(BRACKETED_PASTE.off);
  return allWorked;
}

async function perform({ task, call, focus }: ConsoleHost, command: ConsoleCommand): Promise<string> {
  if (command.type === 'do') return call('duet_do', { task, action: command.action });
  if (command.type === 'focus') return focus(command.cli).then(() => '');
  if (command.type !== 'snap') return help;
  const { terminal } =
    (await call('status', {})).seats.find((seat) => seat.task === task && seat.cli === command.cli) ?? {};
  const pane = terminal && (await findPane(terminal.socket, terminal.session));
  if (!terminal || !pane)
    throw new PairWatchError('refused', `${command.cli} is not running.`, `Run pair-watch duet resume ${task}.`);
  return (await captureScreen(terminal.socket, pane, command.lines))
    .trimEnd()
    .split('\n')
    .slice(-command.lines)
    .join('\n');
}
