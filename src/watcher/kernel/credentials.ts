import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import writeFileAtomic from 'write-file-atomic';
import type { Role } from '../../protocol/operation';
import { readIfPresent } from '../../system/configuration';

interface Saved {
  user: string;
  chat: string;
  /** Each seat's token is derived from this. */
  seats: string;
  /** Running seats know the loopback port, so it is kept across restarts. */
  port?: number;
}

/** The tokens that give callers their role. They lie in the state folder, which seats and checks cannot read. */
export class Credentials {
  private readonly saved: Saved;

  constructor(private readonly file: string) {
    const text = readIfPresent(file);
    const token = (): string => randomBytes(24).toString('base64url');
    this.saved = text ? JSON.parse(text) : { user: token(), chat: token(), seats: token() };
    if (!text) this.save();
  }

  get port(): number | undefined {
    return this.saved.port;
  }

  set port(port: number) {
    if (port === this.saved.port) return;
    this.saved.port = port;
    this.save();
  }

  roleOf(token: string): Role | undefined {
    return (['user', 'chat'] as const).find((role) => matches(token, this.saved[role]));
  }

  seatToken(seat: string): string {
    return `${seat}.${createHmac('sha256', this.saved.seats).update(seat).digest('base64url')}`;
  }

  seatOf(token: string): string | undefined {
    const [seat = ''] = token.split('.');
    return matches(token, this.seatToken(seat)) ? seat : undefined;
  }

  private save(): void {
    writeFileAtomic.sync(this.file, JSON.stringify(this.saved), { mode: 0o600 });
  }
}

function matches(given: string, expected: string): boolean {
  const [a, b] = [Buffer.from(given), Buffer.from(expected)];
  return a.length === b.length && timingSafeEqual(a, b);
}
