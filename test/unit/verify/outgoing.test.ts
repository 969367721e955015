import { expect, test } from 'vitest';
import { withoutCredentials } from '../../../src/verify/outgoing';

const token = `ghp_${'a1B2'.repeat(9)}`;

test.each([
  [`Used ${token}.`, 'Used [redacted].'],
  [`Used ${token.slice(0, 20)}…`, 'Used [redacted]…'],
  ['The password is hunter2x. Log in with hunter2x', 'The password is [redacted]. Log in with [redacted]'],
  ['Log in as admin with password Tr0ub4dor&3, then fix it', 'Log in as admin with password [redacted], then fix it'],
  ['Set the password for staging to "swordfish"', 'Set the password for staging to "[redacted]"'],
  ['DB_PASSWORD=swordfish npm start', 'DB_PASSWORD=[redacted] npm start'],
  ['password: correct-horse-battery', 'password: [redacted]'],
  ['Use postgres://app:postgres@db/main for postgres', 'Use postgres://app:[redacted]@db/main for postgres'],
  ['Authorization: Bearer abc123def456', 'Authorization: Bearer [redacted]'],
])('%s is not published', (text, expected) => expect(withoutCredentials(text, [])).toBe(expected));

test.each([
  'Fix password reset when the password is missing',
  'Hash the password to argon2id, and the token to sha256',
  'Move the token to src/auth2.ts and read password: $DB_PASSWORD',
  'Raise the token 4096-byte limit; secret rotation-aware clients use npm_config_cache',
])('%s is left alone', (text) => expect(withoutCredentials(text, [])).toBe(text));
