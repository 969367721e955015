import { expect, test } from 'vitest';
import { replyEffects } from '../../src/watcher/workflows/duet/relays';

const watch = { relayed: 0, personWords: 0, pending: [], lastRelayAt: new Map() };

/** What is heard of a Claude Code turn that ends while a message for it waits. */
async function heardAfter(lastTurn: object) {
  const seat = {
    id: 's1',
    turnsEnded: 1,
    outbox: [{ id: 'm' }],
    awaitedReport: { afterTurn: 0 },
    lastTurn: { outcome: 'completed', reply: 'Your view, @codex?', ...lastTurn },
  };
  const effects = replyEffects({ id: 't' }, { heard: new Map(), watch }, seat, { id: 's2', candidates: ['codex'] });
  return (await Promise.all([...effects].map((effect) => effect.record ?? effect.run()))).flat();
}

test('a mention is relayed though a message waits behind the reply', async () => {
  expect(await heardAfter({ by: 'watcher' })).toEqual([
    { type: 'duet.heard', task: 't', seat: 's1', relay: 'Your view, @codex?' },
  ]);
});

test('an old reply that is told again after a restart is not', async () => {
  expect(await heardAfter({})).toEqual([]);
});
