import { test } from 'vitest';
import { leadTwoSeats } from '../support/lead-story';

test('a Codex chat leads two seats to two commits, then stops leading', async () => {
  await (await leadTwoSeats('codex')).stopsLeading();
});
