import { captureScreen, type Pane, sendKeys } from '../../system/tmux';
import { readMenu } from './menu';

/**
 * At a usage limit Claude Code may ask whether to wait, and takes no message while it asks. The person has the same
 * question in the panel, so a message for the seat means that it is settled.
 */
export async function dismissLimitDialog(socket: string, pane: Pane): Promise<void> {
  const menu = readMenu(await captureScreen(socket, pane));
  if (menu?.options.some((option) => /wait for limit to reset/i.test(option))) await sendKeys(socket, pane, ['Escape']);
}
