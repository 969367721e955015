import { setTimeout as sleep } from 'node:timers/promises';
import type { ToolCall } from '../../agents/agent';
import type { Chat } from '../../agents/chat';
import { contractFor } from '../../core/contract';
import { GOAL_FILE } from '../../core/drift/goal-file';
import { type Intervention, looping, textOf, unreadable } from '../../core/drift/interventions';
import { actionName, LOOP_FAILURES, loopIn } from '../../core/drift/loops';
import { lastTurns } from '../../core/drift/turns';
import { describeError } from '../../core/errors';
import { type Environment, withoutMarkers } from '../../system/environment';
import { realTarget } from '../../system/files';
import { isWithin } from '../../system/sandbox/mounts';
import { heard } from '../chat/hooks';
import { describeContract } from '../launch/brief';
import { checkoutIfOn } from '../sync/plain-chats';
import type { Watcher } from '../watcher';
import { factsIn, withRealPaths } from './activity';
import { consult, findings, type Identity, type Subject, told, toldAt, watched } from './check';
import { currentGoal } from './goals';

/** An answer that takes longer is acted on at the next prompt. */
const ANSWER_WAIT_MS = 10_000;

/** Throws a PairWatchError if the transcript cannot be read. A goal newer than all of it counts only with `hindsight`. */
export async function chatSubject(
  file: string,
  { checkout, env, hindsight }: { checkout: string; env: Environment; hindsight?: boolean },
): Promise<Subject> {
  const goal = currentGoal(checkout);
  const { cli, cwd = checkout, commands, edits, failedEdits, humanWords } = await factsIn(file, env);
  const isLocal = isWithin(realTarget(cwd), checkout);
  const setAt = goal?.at ?? 0;
  const from = hindsight && [...commands, ...edits, ...humanWords].every(({ time = 0 }) => time < setAt) ? 0 : setAt;
  const written = isLocal ? withRealPaths(edits) : edits;
  const root = isLocal ? checkout : cwd;
  return {
    id: file,
    cli,
    root,
    env: withoutMarkers(env),
    goal: goal && { statement: goal.statement, mode: goal.mode, scope: goal.scope, nonGoals: goal.nonGoals },
    since: setAt,
    words: humanWords.filter(({ time = from }) => time >= from).map(({ text }) => text),
    turns: lastTurns({ commands, edits: written, failedEdits, breaks: humanWords }, root, from),
  };
}

/** The first of these that the session has not been told yet. It then has been. */
export function tellOnce(watcher: Watcher, subject: Identity, found: Intervention[]): Intervention | undefined {
  const fresh = found.find((each) => toldAt(watcher, subject, each) === undefined);
  if (fresh) watcher.store.record(told(subject, fresh));
  return fresh;
}

export function afterChatTurn(watcher: Watcher, chat: Chat): Promise<string | undefined> {
  return intervene(watcher, chat, async (subject) => {
    await Promise.race([consult(watcher, subject), sleep(ANSWER_WAIT_MS, undefined, { ref: false })]);
    return findings(watcher, subject);
  });
}

/** The goal, once, and a proposal that came too late for the end of its turn. */
export async function beforeChatPrompt(watcher: Watcher, chat: Chat): Promise<string | undefined> {
  const checkout = await checkoutIfOn(watcher, chat, 'drift');
  // A goal file that cannot be read is reported after the turn.
  const goal =
    checkout &&
    (await Promise.resolve(checkout)
      .then(currentGoal)
      .catch(() => undefined));
  if (!goal) return undefined;
  const identity = { id: chat.transcript, goal, since: goal.at ?? 0 };
  const { statement, mode, scope, nonGoals } = goal;
  if (goal.session !== chat.session && toldAt(watcher, identity, { key: 'goal' }) === undefined) {
    watcher.store.record(told(identity, { key: 'goal' }));
    const terms = describeContract(contractFor(statement, { mode, scope, nonGoals }));
    return `[Pair Watch] The person has set this goal for work here. Their later words outrank it.\n\n${terms}`;
  }
  if (!watched(watcher, identity).proposal) return undefined;
  return intervene(watcher, chat, (subject) =>
    findings(watcher, subject).filter(({ tag }) => tag === 'WATCHER:AMENDMENT'),
  );
}

export async function beforeChatTool(watcher: Watcher, chat: Chat, call: ToolCall): Promise<string | undefined> {
  const checkout = await checkoutIfOn(watcher, chat, 'drift');
  if (!checkout) return undefined;
  if (call.paths.some((path) => path.endsWith(`/${GOAL_FILE}`)))
    return '[Pair Watch] Only the person amends the goal. If they asked for this, call goal_set and quote them.';
  if (call.kind !== 'shell') return undefined;
  const env = envOf(watcher, chat);
  const name = actionName(call.label);
  try {
    // The call waits for this, so the whole check is made only for a command that has often failed.
    const { commands } = await factsIn(chat.transcript, env);
    const failures = commands.filter(({ outcome, command }) => outcome !== 'ok' && actionName(command) === name);
    if (failures.length < LOOP_FAILURES) return undefined;
    const subject = await chatSubject(chat.transcript, { checkout, env });
    const loop = loopIn(subject.turns, name);
    const fresh = loop && tellOnce(watcher, subject, [looping(loop)]);
    return fresh && `[Pair Watch] ${textOf(fresh)} It was held back this once.`;
  } catch {
    // What cannot be read is reported after the turn.
    return undefined;
  }
}

function envOf({ latestEnv }: Watcher, { session }: Chat): Environment {
  return heard.get(session)?.env ?? latestEnv;
}

async function intervene(
  watcher: Watcher,
  chat: Chat,
  find: (subject: Subject) => Intervention[] | Promise<Intervention[]>,
): Promise<string | undefined> {
  const checkout = await checkoutIfOn(watcher, chat, 'drift');
  if (!checkout) return undefined;
  let fresh: Intervention | undefined;
  try {
    const subject = await chatSubject(chat.transcript, { checkout, env: envOf(watcher, chat) });
    fresh = tellOnce(watcher, subject, await find(subject));
  } catch (error) {
    const identity = { id: `${chat.transcript} error`, since: 0 };
    fresh = tellOnce(watcher, identity, [unreadable(`${describeError(error)} Tell the person.`)]);
  }
  return fresh && `[Pair Watch] ${textOf(fresh)}`;
}
