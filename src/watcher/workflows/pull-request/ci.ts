import type { Facts } from '../../../core/events';
import { oneLine } from '../../../core/text';
import { type CiCheck, type Forge, type Project, unlessGone } from '../../../forge';
import { excerpt, failingStep, failsMoreTests } from './log';

const MOST_LOGS = 4;
const LONGEST_LOGS = 12_000;

const nameOf = ({ name }: CiCheck): string => oneLine(name, 80);
const failed = (checks: CiCheck[]): CiCheck[] => checks.filter(({ state }) => state === 'failed');

/** Checks that were all skipped have passed nothing. */
export function ciOf(commit: string, checks: CiCheck[]): Facts<'pull-request.checked'> {
  const has = (state: CiCheck['state']): boolean => checks.some((check) => check.state === state);
  const state = (['failed', 'pending', 'stopped', 'passed'] as const).find(has);
  return { commit, state, failing: [...new Set(failed(checks).map(nameOf))].sort(), running: has('pending') };
}

export function failedRuns(checks: CiCheck[]): string {
  return failed(checks)
    .map(({ id }) => id)
    .sort()
    .join();
}

/** Tells the work's own failures from the base's. Nothing while the base's run of a failed check is not over. */
export async function sortFailures(
  forge: Forge,
  project: Project,
  checks: CiCheck[],
  onBase: CiCheck[],
  clean: (text: string) => string,
): Promise<Omit<Facts<'pull-request.failed'>, 'commit' | 'runs'> | undefined> {
  const pairs = failed(checks).map((check) => ({ check, twin: onBase.find(({ name }) => name === check.name) }));
  if (pairs.some(({ twin }) => twin?.state === 'pending')) return undefined;
  const read = async (check: CiCheck): Promise<string> => {
    const log = check.hasLog && (await forge.log(project, check).catch(unlessGone));
    return log ? failingStep(log) : '';
  };
  const sorted: { check: CiCheck; step: string; isOwn: boolean }[] = [];
  for (const { check, twin } of pairs) {
    const isRed = twin?.state === 'failed';
    const step = isRed || sorted.filter((each) => each.isOwn && each.step).length < MOST_LOGS ? await read(check) : '';
    const baseStep = isRed && step ? await read(twin) : '';
    sorted.push({ check, step, isOwn: !isRed || (baseStep !== '' && failsMoreTests(step, baseStep)) });
  }
  const [own, shared] = [sorted.filter(({ isOwn }) => isOwn), sorted.filter(({ isOwn }) => !isOwn)];
  const told = (own.length > 0 ? own : shared)
    .toSorted((a, b) => Number(!a.step) - Number(!b.step))
    .slice(0, MOST_LOGS);
  const logs = told.map(({ check, step }) => {
    const text = clean(step || failingStep(check.summary)) || 'It gave no log.';
    return `== ${nameOf(check)} ==\n${excerpt(text, LONGEST_LOGS / told.length)}`;
  });
  const names = (list: typeof sorted): string[] => [...new Set(list.map(({ check }) => nameOf(check)))].sort();
  return { own: names(own), shared: names(shared), log: logs.join('\n\n'), hasLog: told.some(({ step }) => step) };
}
