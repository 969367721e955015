import type { Review, Verification } from '../core/verification';
import type { VerifyRequest } from './request';

/** The review of one verification. It starts at most once, and only on work that could still pass the gate. */
export class PendingReview {
  private readonly cancel = new AbortController();
  private timer?: NodeJS.Timeout;
  private running?: Promise<Review>;

  constructor(private readonly current: () => { request: VerifyRequest; soFar: Verification }) {}

  startAfter(delayMs: number): void {
    this.postpone();
    this.timer = setTimeout(() => this.start(), delayMs);
  }

  /** Leaves the start to `finish`. */
  postpone(): void {
    clearTimeout(this.timer);
  }

  abort(): void {
    this.postpone();
    this.cancel.abort();
  }

  /** Call it once the audit is final. */
  async finish(): Promise<Pick<Verification, 'review'>> {
    const { request, soFar } = this.current();
    this.start();
    if (!this.running || this.cancel.signal.aborted || soFar.audit.verdict === 'fail') return {};
    request.onProgress?.('Reviewing', soFar);
    return { review: await this.running };
  }

  async ended(): Promise<void> {
    await this.running?.catch(() => undefined);
  }

  private start(): void {
    const { request, soFar } = this.current();
    const { review: settings } = request;
    const { audit, checks } = soFar;
    const isShut =
      audit.verdict === 'fail' || checks.some(({ outcome }) => outcome === 'fail' || outcome === 'did-not-run');
    if (!settings || this.running || isShut || audit.files.length === 0 || this.cancel.signal.aborted) return;
    const signal = AbortSignal.any([this.cancel.signal, ...(request.signal ? [request.signal] : [])]);
    this.running = import('./review').then(({ review }) => review({ ...request, audit, checks, settings, signal }));
    // Its error is thrown by `finish`, which may come much later.
    void this.ended();
  }
}
