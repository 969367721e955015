import { setTimeout as sleep } from 'node:timers/promises';
import { PairWatchError } from '../../core/errors';
import { fenced } from '../../core/text';
import { shortHash } from '../../system/places';
import { captureScreen, type Pane, sendKeys } from '../../system/tmux';
import type { SeatParts } from './conversation';
import { readScreen, type Screen } from './screen';

type Dialog = Extract<Screen, { kind: 'dialog' }>;

const STARTING_POLL_MS = 60;
const WAITING_POLL_MS = 500;
const UNKNOWN_LIMIT_MS = 15_000;
const GO_ON = 'Start the work anyway';

/** Resolves once the terminal UI shows its input box. Whatever it shows first is put to the person. */
export async function passStartup({ spec, notes, prompts }: SeatParts, pane: Pane, signal: AbortSignal): Promise<void> {
  const look = (): Promise<string> => captureScreen(spec.tmuxSocket, pane);
  const press = (key: string): Promise<void> => sendKeys(spec.tmuxSocket, pane, [key]);
  let shown: string | undefined;
  let knownAt = Date.now();
  let waived = false;

  while (!waived) {
    const text = await look();
    const screen = readScreen(text);
    if (screen.kind === 'composer') break;
    if (screen.kind === 'dialog') knownAt = Date.now();
    const isStuck = Date.now() - knownAt > UNKNOWN_LIMIT_MS;
    const subject = screen.kind === 'dialog' ? identity(screen) : isStuck ? 'unknown' : undefined;
    const id = subject && `${notes.value.launch}-startup-${subject}`;
    if (id !== shown) {
      if (shown) prompts.close(shown);
      shown = id;
      const question =
        screen.kind === 'dialog'
          ? { question: `Codex asks before it starts: ${screen.title}`, options: screen.options }
          : {
              question: "Codex shows a screen that Pair Watch does not know. Answer it in the seat's terminal.",
              options: [GO_ON],
            };
      if (id) {
        prompts.raise(
          { id, kind: 'startup', questions: [{ ...question, detail: fenced(text), freeText: false }] },
          async ([answer = '']) => {
            if (screen.kind === 'dialog') await choose(screen, answer, look, press);
            else waived = true;
          },
        );
      }
    }
    await sleep(shown ? WAITING_POLL_MS : STARTING_POLL_MS, undefined, { signal });
  }
  if (shown) prompts.close(shown);
}

function identity({ title, options }: Dialog): string {
  return shortHash([title, ...options].join('\n'));
}

/** Looks before every key, and presses Enter only while the same dialog shows the chosen option as selected. */
async function choose(
  dialog: Dialog,
  answer: string,
  look: () => Promise<string>,
  press: (key: string) => Promise<void>,
): Promise<void> {
  const wanted = dialog.options.indexOf(answer);
  if (wanted < 0)
    throw new PairWatchError('input', `Codex offers no "${answer}".`, `Choose ${dialog.options.join(', ')}.`);
  let movedFrom: number | undefined;
  for (const deadline = Date.now() + UNKNOWN_LIMIT_MS; Date.now() < deadline; await sleep(STARTING_POLL_MS)) {
    const now = readScreen(await look());
    if (now.kind !== 'dialog' || identity(now) !== identity(dialog)) return;
    if (now.selected === wanted) return press('Enter');
    if (now.selected !== movedFrom) await press(now.selected < wanted ? 'Down' : 'Up');
    movedFrom = now.selected;
  }
  throw new PairWatchError('timeout', 'Codex did not take the answer.', "Answer in the seat's terminal.");
}
