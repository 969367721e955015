import type { SeatEvent } from '../../../agents/agent';
import type { Event } from '../../../core/events';
import { candidateOf } from '../../../core/progress';
import type { Seat, Task } from '../../../core/state';
import { oneLine } from '../../../core/text';
import { logError } from '../../../system/log';
import { promptKey } from '../../kernel/answers/answer';
import type { Watcher } from '../../kernel/workflow';
import { planApproved } from '../../tasks/plan';
import { limitsSeen, unrecordedTokens } from '../../tasks/usage';

/** Turns what an adapter saw into the journal's facts, dropping what is already there. */
export function takeSeatEvent(watcher: Watcher, seat: Seat, event: SeatEvent): void {
  const live = watcher.connections.live(seat);
  const task = watcher.task(seat.task);
  const of = { task: task.id, seat: seat.id };
  const events = factsOf(task, seat, event);
  // Our own nudge reaching the transcript is no sign of life, nor is a status line being drawn.
  if (event.type !== 'message-delivered' && event.type !== 'limits') {
    live.lastActiveAt = Date.now();
    live.retrying = event.type === 'retrying' ? oneLine(event.message) : undefined;
    if (seat.stall) events.unshift({ type: 'seat.stirred', ...of });
  }
  if (event.type === 'tool-started') live.tools.set(event.call.id, oneLine(event.call.label));
  if (event.type === 'tool-ended') live.tools.delete(event.call.id);
  if (event.type === 'turn-ended') live.tools.clear();
  if (event.type === 'session' && event.id !== seat.session?.session) {
    events.unshift(...unrecordedTokens(watcher, seat));
    live.usage = undefined;
  }
  if (event.type === 'usage') live.usage = { tokens: event.tokens };
  const atRest = event.type === 'turn-ended' || event.type === 'exited' || (event.type === 'usage' && !seat.turn);
  if (atRest) events.push(...unrecordedTokens(watcher, seat));
  if (event.type === 'tool-call-missed' && !seat.seen.has(event.id)) {
    watcher.connections.callTool(seat, event.name, event.input, event.id).catch((error: unknown) => {
      logError(error, `A missed ${event.name} call of ${seat.id} was not taken up`);
    });
  }
  if (events.length > 0) watcher.store.record(...events);
  else watcher.store.announce();
}

function factsOf(task: Task, seat: Seat, event: SeatEvent): Event[] {
  const of = { task: task.id, seat: seat.id };
  switch (event.type) {
    case 'session': {
      const { id: session, transcript, model = seat.session?.model, effort } = event;
      const known =
        seat.session?.session === session && seat.session.transcript === transcript && seat.session.model === model;
      return known ? [] : [{ type: 'seat.bound', ...of, session, transcript, model, effort }];
    }
    case 'ready':
      return seat.ready ? [] : [{ type: 'seat.ready', ...of, untrusted: event.untrusted, unhooked: event.unhooked }];
    case 'turn-started':
      return seat.turn === event.by ? [] : [{ type: 'seat.turn-started', ...of, by: event.by }];
    case 'turn-ended': {
      const { type: _, ...facts } = event;
      // After a restart an adapter says "idle" by ending a turn, which is news only if one was running or due.
      const due = seat.turn !== undefined || seat.awaitedReport?.afterTurn === seat.turnsEnded;
      return due ? [{ type: 'seat.turn-ended', ...of, ...facts }] : [];
    }
    case 'message-delivered':
      return seat.outbox.some(({ id }) => id === event.id) ? [{ type: 'message.delivered', ...of, id: event.id }] : [];
    case 'human-typed': {
      if (task.personWords.some(({ id }) => id === event.id)) return [];
      const asks = [...seat.prompts.values()].filter(({ kind }) => kind === 'ask');
      return [
        ...asks.flatMap(({ id }) => closedInTerminal(task, seat, id, [event.text])),
        { type: 'person.said', task: task.id, id: event.id, text: event.text, by: 'terminal' },
      ];
    }
    case 'prompt-opened': {
      const known = seat.seen.has(event.prompt.id);
      return known ? [] : [{ type: 'prompt.opened', ...of, ...event.prompt }];
    }
    case 'prompt-closed':
      return seat.prompts.has(event.id) ? closedInTerminal(task, seat, event.id, event.answers) : [];
    case 'limits':
      return limitsSeen(task, candidateOf(seat).cli, event.windows);
    case 'exited':
      return [{ type: 'seat.exited', ...of, reason: event.reason, screen: event.lastScreen }];
    default:
      return [];
  }
}

function closedInTerminal(task: Task, seat: Seat, id: string, answers: string[] = []): Event[] {
  const index = seat.prompts.get(id)?.answers.length ?? 0;
  const decision = task.openDecisions.get(promptKey(seat, id, index));
  const closed: Event = { type: 'prompt.closed', task: task.id, seat: seat.id, id };
  if (!decision || answers.length === 0) return [closed];
  const { detail, options } = decision.question;
  const plan = decision.kind === 'plan' && answers[0] === options[0] && detail;
  return [
    ...(plan ? planApproved(task, plan, 'terminal') : []),
    {
      type: 'decision.answered',
      task: task.id,
      id: decision.id,
      answer: answers.slice(index).join('; '),
      by: 'terminal',
    },
    closed,
  ];
}
