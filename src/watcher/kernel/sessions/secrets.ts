import type { Seat } from '../../../core/state';
import type { Environment } from '../../../system/environment';
import { redact } from '../../../verify/secrets';
import type { Watcher } from '../workflow';

/** A report is held against the diff, so a word or a path must never be blanked out of it. */
const GENERATED = /^(?![/~.])(?=.*\d)\S{16,}$/;

/** The variables of a seat's environment whose values could be keys. */
export function secretsOf(watcher: Watcher, seat: Seat): Environment {
  const { env } = watcher.repo(watcher.state.tasks.get(seat.task));
  return Object.fromEntries(Object.entries(env).filter(([, value]) => GENERATED.test(value)));
}

/** A copy of plain data. A seat has the person's environment, and may repeat it in a report or on its screen. */
export function withoutSecrets<Value>(value: Value, secrets: Environment): Value {
  const clean = (_key: string, part: unknown): unknown => (typeof part === 'string' ? redact(part, secrets) : part);
  return value && JSON.parse(JSON.stringify(value, clean));
}
