import type { Round, Task } from '../../../core/state';
import { codeSpan, oneLine } from '../../../core/text';

/** Beside the first, which says what the work is. */
const LATER_REPORTS = 3;

export function landingQuestion(task: Task, commit: string): string {
  const how = workRounds(task).some(({ override }) => override)
    ? 'is committed by override'
    : 'passed and is committed';
  const { shortfall } = task;
  const work = shortfall ? `${shortfall} What it has done` : 'The work';
  return `${work} ${how} as ${commit.slice(0, 7)}. Land it${task.baseBranch ? ` on ${task.baseBranch}` : ''}?`;
}

/** What the person should know before landing. Our words come first, where no agent's Markdown can swallow them. */
export function landingDetail(task: Task): string {
  const rounds = workRounds(task);
  const committed = rounds.filter(({ closed }) => closed === 'committed');
  const warnings = committed.flatMap(({ judgement }) => judgement?.warnings ?? []).map((warning) => `- ${warning}`);
  const [first, ...later] = rounds.filter(({ seat }) => seat);
  const reports = first ? [first, ...later.slice(-LATER_REPORTS)] : [];
  return [
    ...committed.flatMap((round) => overridden(round) ?? []),
    ...(committed.at(-1)?.judgement?.noCheckRan ? ['**No check was run:** none applies to these files.'] : []),
    ...(warnings.length > 0 ? ['**The reviewer warns:**', warnings.join('\n')] : []),
    ...reports.flatMap((round) => [...(reports.length > 1 ? [headingOf(round)] : []), markedSummary(round)]),
  ].join('\n\n');
}

/** The rounds that led to what has not landed yet. */
function workRounds({ rounds, landings }: Task): Round[] {
  const landed = landings.filter(({ how, error }) => how !== 'keep' && !error).map(({ commit }) => commit);
  return rounds.slice(rounds.findLastIndex(({ built }) => built && landed.includes(built.commit)) + 1);
}

function headingOf({ number, closed }: Round): string {
  return `**Round ${number}${closed === 'committed' ? '' : ', which was not committed'}**`;
}

function overridden({ number, override, judgement }: Round): string | undefined {
  const { audit, checks, review } = judgement ?? {};
  const open = Object.entries({ audit, checks, review }).flatMap(([name, outcome]) => (outcome === 'pass' ? [] : name));
  const what = open.length > 0 ? `did not pass the ${new Intl.ListFormat('en-GB').format(open)}` : 'was refused';
  return override && `**Round ${number} ${what}.** Your reason: ${codeSpan(oneLine(override.reason, 1000))}`;
}

function markedSummary({ report: { summary }, judgement }: Round): string {
  let [text, at] = ['', 0];
  for (const { start, end } of judgement?.disproved?.toSorted((a, b) => a.start - b.start) ?? []) {
    if (end <= at) continue;
    const from = Math.max(start, at);
    text += `${summary.slice(at, from)}~~${summary.slice(from, end)}~~ **(false)**`;
    at = end;
  }
  return text + summary.slice(at);
}
