import { setTimeout as sleep } from 'node:timers/promises';

export interface Figure {
  what: string;
  samples: number[];
  unit?: 'ms' | 'MB' | '%';
  /** The most that the median may be. */
  target?: number;
  targetP95?: number;
  /** The `what` of the peer's figure for the same job. */
  peer?: string;
}

/** Measures one group of figures, and tells each as soon as it is known. */
export type Row = (tell: (figure: Figure) => void) => Promise<void>;

/** Epoch milliseconds, with a fraction. */
export const now = (): number => performance.timeOrigin + performance.now();

export function percentile(samples: number[], share: number): number {
  return samples.toSorted((a, b) => a - b)[Math.ceil(samples.length * share) - 1];
}

export const median = (samples: number[]): number => percentile(samples, 0.5);

export async function timed(job: () => Promise<unknown>): Promise<number> {
  const start = now();
  await job();
  return now() - start;
}

export async function repeat<Value>(times: number, job: (index: number) => Promise<Value>): Promise<Value[]> {
  const values: Value[] = [];
  for (let index = 0; index < times; index++) values.push(await job(index));
  return values;
}

/** For what gives no event. Never used inside a timed span. */
export async function poll<Value>(look: () => Value): Promise<NonNullable<Value>> {
  for (const deadline = now() + 120_000; now() < deadline; await sleep(50)) {
    const value = look();
    if (value) return value;
  }
  throw new Error(`Never saw ${look}`);
}

export const TABLE_HEAD = '| What | Median | p95 | n | Target | Peer ÷ ours |\n| --- | --: | --: | --: | --- | --: |';

export function tableRow({ what, samples, unit = 'ms', target, targetP95, peer }: Figure, all: Figure[]): string {
  const round = (value: number): string =>
    value.toLocaleString('en', { maximumFractionDigits: value < 1 ? 2 : value < 10 ? 1 : 0 });
  const show = (value: number): string => `${round(value)}${unit === '%' ? '' : ' '}${unit}`;
  const [middle, p95] = [median(samples), percentile(samples, 0.95)];
  const met = middle <= target && p95 <= (targetP95 ?? p95);
  const aim = target && `${show(target)}${targetP95 ? `, p95 ${show(targetP95)}` : ''}: ${met ? 'met' : '**missed**'}`;
  const theirs = all.find((figure) => figure.what === peer);
  const ratio = theirs && middle > 0 && `${round(median(theirs.samples) / middle)}×`;
  return `| ${[what, show(middle), samples.length > 1 ? show(p95) : '', samples.length, aim || '', ratio || ''].join(' | ')} |`;
}
