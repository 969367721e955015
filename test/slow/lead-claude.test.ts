import { expect, test } from 'vitest';
import { openChat } from '../support/chat';
import { leadTwoSeats } from '../support/lead-story';

test('a Claude Code chat leads two seats to two commits, and finds them again when it is reopened', async () => {
  const { rig, chat, session, results, stopsLeading } = await leadTwoSeats('claude');
  await chat.close();
  await rig.json('land', 'write-beta');
  const reopened = await openChat(rig, 'claude', '--resume', session);
  await expect.poll(() => results().at(-1)).toMatch(/"id":"write-beta"[^}]*"phase":"landed".*"yours":true/);
  await stopsLeading(reopened);
});
