import { type Cli, clis, cliTitles } from './candidate';

/** One period of a subscription's usage limit. Times are epoch milliseconds. */
export interface LimitWindow {
  minutes?: number;
  usedPercent: number;
  resetsAt?: number;
}

/** What a CLI last said of its usage limit, and when. */
export interface UsageLimit {
  cli: Cli;
  windows: LimitWindow[];
  at: number;
}

/** What one run of a model used. Tokens that were read from a cache are left out, for both CLIs. */
export interface Usage {
  tokens: number;
  windows: LimitWindow[];
}

const MINUTE_MS = 60_000;

/** Each CLI's newest report, without the periods that have ended since. */
export function currentLimits(tasks: { limits?: UsageLimit[] }[], now: number): UsageLimit[] {
  const newestFirst = tasks.flatMap(({ limits = [] }) => limits).sort((a, b) => b.at - a.at);
  return clis.flatMap((cli) => {
    const newest = newestFirst.find((limit) => limit.cli === cli);
    if (!newest) return [];
    const windows = newest.windows.filter(
      ({ resetsAt, minutes = 60 }) => (resetsAt ?? newest.at + minutes * MINUTE_MS) > now,
    );
    return windows.length > 0 ? { ...newest, windows } : [];
  });
}

export function describeLimit({ cli, windows }: UsageLimit, now: number): string {
  const each = windows.map(({ minutes, usedPercent, resetsAt }) => {
    const resets = resetsAt ? ` (resets in ${period((resetsAt - now) / MINUTE_MS)})` : '';
    return `${Math.round(usedPercent)}% of its ${minutes ? `${period(minutes)} ` : ''}limit${resets}`;
  });
  return `${cliTitles[cli]} has used ${each.join(' and ')}`;
}

export function describeTokens(tokens: number, inReviews = 0): string {
  return `${compact(tokens)} tokens${inReviews > 0 ? ` (${compact(inReviews)} in reviews)` : ''}`;
}

function period(minutes: number): string {
  if (minutes < 60) return `${Math.ceil(minutes)}m`;
  return minutes < 48 * 60 ? `${Math.round(minutes / 60)}h` : `${Math.round(minutes / (24 * 60))}d`;
}

/** As `Intl.NumberFormat` has it, which would take a sixth of a status command's time to load. */
function compact(count: number): string {
  const power = Math.min(3, Math.floor(Math.log10(count) / 3));
  const scaled = count / 1000 ** power;
  return `${Number(scaled.toFixed(scaled < 10 ? 1 : 0))}${['', 'K', 'M', 'B'][power]}`;
}
