import { setTimeout as sleep } from 'node:timers/promises';
import type { Dialogs } from './dialogs';

const STILL_MS = 5000;
/** For a screen that is empty or keeps moving, and for a hook that is slow to run. */
const LONGEST_MS = 30_000;
const NO_HOOKS =
  "Claude Code has started, but runs none of Pair Watch's hooks. Its managed settings may forbid them, with allowManagedHooksOnly or disableAllHooks.";

interface Startup {
  dialogs: Dialogs;
  look(): Promise<string>;
  /** What the CLI has been heard to do. Undefined once the start is over. */
  progress(): { hasSession: boolean; hasTools: boolean } | undefined;
}

/** No hook fires before the start-up dialogs are answered, so until the seat is ready the screen is all there is. */
export async function watchStartup({ dialogs, look, progress }: Startup): Promise<void> {
  let lastScreen = '';
  let changedAt = Date.now();
  let askedAt = Date.now();
  while (progress()) {
    await sleep(dialogs.isOpen ? 1500 : 400, undefined, { ref: false });
    if (!progress()) return;
    const screen = await look().catch(() => lastScreen);
    const heard = progress();
    if (!heard) return;
    const now = Date.now();
    if (screen !== lastScreen) [lastScreen, changedAt] = [screen, now];
    // It connects to its tools once it is past its dialogs.
    const isStill = !heard.hasTools && screen !== '' && now - changedAt > STILL_MS;
    const stuck = !heard.hasSession && (isStill || now - askedAt > LONGEST_MS);
    const isMenu = dialogs.showMenu(screen);
    if (isMenu) askedAt = now;
    else if (stuck) dialogs.showUnknown('startup', screen, heard.hasTools ? NO_HOOKS : undefined);
  }
}
