import assert from 'node:assert';
import { createHash } from 'node:crypto';
import { PairWatchError } from '../../core/errors';
import type { SeatSpec } from '../agent';
import { refusal, requireCli, tooOld } from '../program';
import { startFolder } from '../start-folder';
import type { Connection } from './connection';
import { hookDefinitions } from './hooks';
import type { SeatNotes } from './notes';
import { forgetInspection, inspect } from './probe';
import { endServer, startServer } from './seat-server';
import { problemOf, type Survey, survey, trustOf } from './survey';
import { seatSettings } from './wiring';

/** A change of trust can bring in the repository's settings, which takes one start more. */
const MOST_STARTS = 3;

/**
 * The seat's flags build on the user's settings, which only a running server can tell. So it starts with what is
 * expected, and again if it finds anything else. No thread is open until the two agree.
 */
export async function startSettledServer(
  spec: SeatSpec,
  notes: SeatNotes,
): Promise<{ connection: Connection; found: Survey }> {
  const { probe, found: known } = await inspect(spec.env, spec.repository);
  if (probe.problem) throw refusal(probe.problem);
  assert(known);
  const program = requireCli('codex', spec.env);
  let expected = { ...known, hooks: expectedHooks(spec) };
  try {
    for (let starts = 0; starts < MOST_STARTS; starts++) {
      const { connection, version } = await startServer(spec, program, await seatSettings(spec, expected), notes);
      const old = tooOld('codex', program, version);
      if (old) throw refusal(old);
      const found = await survey(connection, startFolder(spec));
      const problem = problemOf(found);
      if (problem) throw refusal(problem);
      if (agrees(spec, expected, found)) return { connection, found };
      connection.close();
      await endServer(spec, notes);
      expected = found;
    }
    throw new PairWatchError('failed', 'Your Codex settings kept changing while the seat started.', 'Try again.');
  } catch (error) {
    forgetInspection();
    throw error;
  }
}

function agrees({ worktree, repository }: SeatSpec, expected: Survey, found: Survey): boolean {
  const folders = [worktree, repository.root];
  return (
    found.config.developer_instructions === expected.config.developer_instructions &&
    trustOf(found, folders) === trustOf(expected, folders) &&
    found.hooks
      .filter(({ source }) => source === 'sessionFlags')
      .every((hook) =>
        expected.hooks.some(({ key, currentHash }) => key === hook.key && currentHash === hook.currentHash),
      )
  );
}

/** Codex runs a hook only if it is given the hash of its definition. The recipe is not published, so Codex has the last word. */
function expectedHooks(spec: SeatSpec): Survey['hooks'] {
  const definitions = hookDefinitions(spec) as Record<string, { hooks: { type: string }[] }[]>;
  return Object.entries(definitions).flatMap(([event, groups]) => {
    const event_name = event.replace(/\B[A-Z]/g, '_$&').toLowerCase();
    return groups.flatMap((group, groupIndex) =>
      group.hooks.map((hook, index) => {
        const hooks = [hook.type === 'command' ? { async: false, ...hook } : hook];
        const text = JSON.stringify({ ...group, event_name, hooks }, withSortedKeys);
        return {
          key: `/<session-flags>/config.toml:${event_name}:${groupIndex}:${index}`,
          source: 'sessionFlags',
          enabled: true,
          currentHash: `sha256:${createHash('sha256').update(text).digest('hex')}`,
        };
      }),
    );
  });
}

function withSortedKeys(_: string, value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
