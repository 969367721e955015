import type { Seat } from '../../../core/state';
import { knownSecrets } from '../../../verify/outgoing';
import { blankOut, type KnownSecret } from '../../../verify/secrets';
import type { Watcher } from '../workflow';

/** A report is held against the diff, so a word or a path must never be blanked out of it. */
const KEY_LIKE = /^(?![/~.])(?=.*\d)\S{8,}$/;

/** The keys that a seat can read, in its environment or in the person's private files. */
export function secretsOf(watcher: Watcher, seat: Seat): KnownSecret[] {
  return knownSecrets(watcher.repo(watcher.state.tasks.get(seat.task))).filter(({ value }) => KEY_LIKE.test(value));
}

/** A copy of plain data. A seat may repeat a secret in a report or on its screen. */
export function withoutSecrets<Value>(value: Value, secrets: KnownSecret[]): Value {
  const clean = (_key: string, part: unknown): unknown => (typeof part === 'string' ? blankOut(part, secrets) : part);
  return value && JSON.parse(JSON.stringify(value, clean));
}
