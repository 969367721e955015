import { type Cli, cliTitles } from '../../../core/candidate';
import { describeContract } from '../../../core/contract';
import { PairWatchError } from '../../../core/errors';
import type { Event } from '../../../core/events';
import { pair } from '../../../core/pair';
import { candidateOf, statusOf } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { planTask } from '../../../protocol/plan-task';
import { snapshot } from '../../../verify/snapshot';
import { personSays } from '../../kernel/sessions/message';
import type { Handlers, Workflow } from '../../kernel/workflow';
import { changedPaths } from '../../tasks/git/worktree';
import { firstCandidate, pairStarted, teamOf } from '../../tasks/pair';
import { startTask } from '../../tasks/start';
import instructions from './instructions.md';
import { cliOf, duetStep, mentionEffects, relay, replyEffects } from './relays';
import { duetState } from './state';

const NO_GOAL = 'Duet\n\nDo what the person asks in this session.';

const start: Handlers['duet'] = async (watcher, { goal, fork }, caller) => {
  const source = fork === undefined ? undefined : duetTask(watcher.openTask(fork));
  const input = { goal: goal ?? source?.contract.goal ?? NO_GOAL, base: source?.head };
  const team = source?.seats.map(candidateOf) ?? pair.map((cli) => firstCandidate(cli, watcher.configuration()));
  const repo = { ...watcher.repo(), env: caller.env };
  const plan = await planTask(repo, caller.checkout, input, team);
  if (plan.candidates.length < team.length)
    throw new PairWatchError(
      'prerequisite',
      'A duet needs both Claude Code and Codex.',
      'pair-watch doctor says what is missing.',
    );
  if (source) {
    const tree = await snapshot(repo, source.worktree, { head: source.head });
    const paths = await changedPaths(repo, source.head, tree);
    Object.assign(plan, {
      baseBranch: source.baseBranch,
      profile: source.profile,
      included: paths.length > 0 ? { tree, paths } : undefined,
    });
  }
  const forkOf = (cli: Cli): string | undefined =>
    source?.seats.find((seat) => cliOf(seat) === cli && seat.hasHistory)?.session?.session;
  const staffing = (task: string): Event[] => [
    ...teamOf(watcher, task, plan.candidates, forkOf),
    { type: 'duet.started', task },
  ];
  return pairStarted(watcher.task((await startTask(watcher, input, caller, staffing, plan)).task));
};

const direct: Handlers['duet_do'] = (watcher, { task: id, action }, { name }) => {
  const task = duetTask(watcher.openTask(id));
  const seat = (cli: Cli): Seat => watcher.seat(task.seats.find((each) => cliOf(each) === cli)?.id ?? cli);
  const record = (...events: Event[]): void => watcher.store.record(...events);
  switch (action.type) {
    case 'say':
      record(
        ...action.to.flatMap((cli, index) =>
          personSays(task, seat(cli), action.text, name).slice(0, index === 0 ? undefined : 1),
        ),
      );
      return `Sent to ${action.to.join(' and ')}.`;
    case 'relay': {
      const [from, to] = [seat(action.from), seat(action.from === 'claude' ? 'codex' : 'claude')];
      const reply = from.lastTurn?.reply;
      if (!reply) throw new PairWatchError('refused', `${cliTitles[action.from]} has no reply to relay yet.`);
      const said = action.prompt ? personSays(task, to, action.prompt, name).slice(1) : [];
      record(...relay(from, to, reply, 'manual', action.prompt), ...said);
      return '';
    }
    case 'converse': {
      const [opening, ...said] = personSays(task, seat('codex'), action.topic, name);
      record(
        { type: 'duet.converse-began', task: id, rounds: action.rounds, first: seat('codex').id },
        {
          ...opening,
          text: `${opening.text}\n\nDiscuss this with Claude Code; your replies are relayed to each other.`,
        },
        ...said,
      );
      return `Codex opens; ${action.rounds} relays follow. /stop ends it.`;
    }
    case 'watch':
      record({ type: 'duet.watch-began', task: id });
      return 'A reply that mentions @claude or @codex is now relayed. /stop ends it.';
    case 'stop':
      record({ type: 'duet.stopped', task: id, reason: 'Relaying stopped', asked: true });
      return '';
    case 'status':
      return [
        ...task.seats.map((each) => `${cliOf(each)} (${each.id}): ${statusOf(task, each)}`),
        duetStep(task) ?? 'Nothing is relayed by itself.',
      ].join('\n');
    case 'rebind':
      return [
        ...task.seats.map((each) => `${cliOf(each)}: session ${each.session?.session ?? 'unknown'}`),
        'A /clear, /new or /resume in a CLI is followed by itself.',
      ].join('\n');
  }
};

/** Both CLIs side by side in one worktree, with the person addressing them and relaying between them. */
export const duetWorkflow: Workflow = {
  state: duetState,
  view(_, task) {
    if (!task.duet) return {};
    const { halt } = task.duet;
    const isNews = halt?.personWords === task.personWords.length;
    return { manner: 'duet', step: duetStep(task), halt: isNews ? { kind: 'relays', reason: halt.reason } : undefined };
  },

  handlers: { duet: start, duet_do: direct },

  instructions(watcher, seat) {
    const { duet, contract, worktree } = watcher.task(seat.task);
    return duet && `${instructions}\nThe worktree is ${worktree}. The contract:\n\n${describeContract(contract)}`;
  },

  *next(task) {
    const [first, second] = task.seats;
    if (!task.duet || task.life !== 'open' || !first || !second) return;
    for (const effects of [replyEffects, mentionEffects]) {
      yield* effects(task, task.duet, first, second);
      yield* effects(task, task.duet, second, first);
    }
  },
};

function duetTask(task: Task): Task {
  if (task.duet) return task;
  throw new PairWatchError('input', `Task ${task.id} is not a duet.`, 'pair-watch duet list shows the duets.');
}
