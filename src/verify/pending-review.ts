import type { Review, TestProbeResult, Verification } from '../core/verification';
import type { VerifyRequest } from './request';
import type { Facts } from './review/request';

/** The review of one verification. It starts at most once, and only on work that could still pass the gate. */
export class PendingReview {
  private readonly cancel = new AbortController();
  private timer?: NodeJS.Timeout;
  private running?: Promise<Review>;
  private isFinal = false;
  private announceFinal = (): void => undefined;
  private readonly final = new Promise<void>((resolve) => {
    this.announceFinal = resolve;
  });

  constructor(
    private readonly current: () => { request: VerifyRequest; soFar: Verification; probes: TestProbeResult[] },
  ) {}

  startAfter(delayMs: number): void {
    this.postpone();
    if (!this.current().request.review?.startsLast) this.timer = setTimeout(() => this.start(), delayMs);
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
    this.isFinal = true;
    this.announceFinal();
    this.start();
    if (!this.running || this.cancel.signal.aborted || soFar.audit.verdict === 'fail') return {};
    request.onProgress?.('Reviewing', soFar);
    return { review: await this.running };
  }

  async ended(): Promise<void> {
    await this.running?.catch(() => undefined);
  }

  /** Waits for `finish`. */
  async finalFacts(): Promise<Facts> {
    await this.final;
    return this.facts();
  }

  private async facts(): Promise<Facts> {
    const { request, soFar, probes } = this.current();
    const unfinished = !this.isFinal;
    return { audit: soFar.audit, checks: soFar.checks, probes, unfinished, hunks: await request.hunks?.() };
  }

  private start(): void {
    const { request, soFar } = this.current();
    const { review: settings } = request;
    const { audit, checks } = soFar;
    const isShut =
      audit.verdict === 'fail' || checks.some(({ outcome }) => outcome === 'fail' || outcome === 'did-not-run');
    if (!settings || this.running || isShut || audit.files.length === 0 || this.cancel.signal.aborted) return;
    const signal = AbortSignal.any([this.cancel.signal, ...(request.signal ? [request.signal] : [])]);
    const finalFacts = (): Promise<Facts> => this.finalFacts();
    this.running = import('./review').then(async ({ review }) =>
      review({ ...request, hunks: undefined, ...(await this.facts()), finalFacts, settings, signal }),
    );
    // Its error is thrown by `finish`, which may come much later.
    void this.ended();
  }
}
