import type { EventOf } from '../events';
import type { seatEvents } from '../events/seat';
import type { Folding, Reducers, Seat, Task } from './types';

type Type = (typeof seatEvents)[number]['shape']['type']['value'];

export function relaunch(seat: Seat): void {
  seat.process = 'wanted';
  seat.generation++;
  seat.exit = undefined;
  if (seat.hasHistory) return;
  seat.session = undefined;
  seat.briefed = seat.outbox.some(({ kind }) => kind === 'brief');
}

function hasUnsentRequest({ outbox }: Seat): boolean {
  return outbox.some(({ wantsReport, handedAt }) => wantsReport && !handedAt);
}

function processEnded(seat: Seat, at: number): void {
  Object.assign(seat, { process: 'gone', ready: false, turn: undefined, stall: undefined, since: at });
  seat.cutShort = seat.awaitedReport !== undefined && !hasUnsentRequest(seat);
  // Our own `ask` outlives the CLI; the CLI's dialogs do not.
  for (const [id, { kind }] of seat.prompts) if (kind !== 'ask') seat.prompts.delete(id);
}

function ofSeat<Event extends { seat: string }>(
  reduce: (seat: Seat, event: Event, at: number, task: Task) => void,
): (event: Event, into: Folding) => void {
  return (event, { state, task, at }) => {
    const seat = state.seats.get(event.seat);
    if (!seat) throw new Error(`there is no seat ${event.seat}`);
    reduce(seat, event, at, task);
  };
}

/** The seat has reported or asked. A message that it has yet to be given still wants a report. */
export function seatResponded(seat: Seat): void {
  seat.hasWorked = true;
  if (!hasUnsentRequest(seat)) seat.awaitedReport = undefined;
}

function newSeat({ seat: id, task, candidates, source, chat, forkOf }: EventOf<'seat.added'>, at: number): Seat {
  return {
    id,
    task,
    candidates,
    source,
    chat,
    forkOf,
    generation: 0,
    process: 'wanted',
    confined: false,
    briefed: false,
    hasHistory: false,
    cutShort: false,
    ready: false,
    transcripts: [],
    turnsEnded: 0,
    hasWorked: false,
    since: at,
    held: false,
    usage: new Map(),
    outbox: [],
    prompts: new Map(),
    seen: new Set(),
  };
}

export const seatReducers: Reducers<Type> = {
  'seat.added'(event, { state, task, at }) {
    const seat = newSeat(event, at);
    state.seats.set(seat.id, seat);
    task.seats.push(seat);
  },
  'seat.launched': ofSeat((seat, { confined }) => {
    if (seat.process === 'wanted') seat.process = 'running';
    seat.confined = confined;
  }),
  'seat.bound': ofSeat((seat, event) => {
    if (seat.session && seat.session.session !== event.session) seat.hasHistory = false;
    seat.session = event;
    if (!seat.transcripts.includes(event.transcript)) seat.transcripts.push(event.transcript);
  }),
  'seat.ready': ofSeat((seat, { untrusted, unhooked }, at) => {
    Object.assign(seat, { untrusted, unhooked });
    seat.ready = true;
    seat.since = at;
  }),
  'seat.turn-started': ofSeat((seat, { by }, at) => {
    seat.turn = by;
    seat.answeredAt = undefined;
    seat.hasHistory = true;
    seat.since = at;
  }),
  'seat.turn-ended': ofSeat((seat, event, at) => {
    seat.lastTurn = { ...event, by: seat.turn, at };
    seat.turnsEnded++;
    seat.hasWorked ||= event.outcome === 'completed';
    Object.assign(seat, { turn: undefined, stall: undefined, since: at });
  }),
  'seat.used': ofSeat((seat, { tokens }) => {
    seat.usage.set(seat.session?.session ?? '', { tokens });
  }),
  'review.used'({ tokens }, { task }) {
    task.reviewTokens = (task.reviewTokens ?? 0) + tokens;
  },
  'limits.seen'({ cli, windows }, { task, at }) {
    task.limits = [...(task.limits ?? []).filter((limit) => limit.cli !== cli), { cli, windows, at }];
  },
  'seat.began-work': ofSeat((seat) => {
    seat.hasWorked = true;
  }),
  'seat.stalled': ofSeat((seat, { screen }, at) => {
    seat.stall = { at, screen, afterNudge: seat.nudgedInTurn === seat.turnsEnded };
    seat.nudgedInTurn = seat.turnsEnded;
  }),
  'seat.stirred': ofSeat((seat) => {
    seat.stall = undefined;
  }),
  'seat.held': ofSeat((seat, { held }) => {
    seat.held = held;
  }),
  'seat.excused': ofSeat((seat) => {
    seat.awaitedReport = undefined;
  }),
  'seat.exited': ofSeat((seat, event, at) => {
    processEnded(seat, at);
    seat.exit = event;
  }),
  'seat.stopped': ofSeat((seat, _, at) => {
    const restarting = seat.process === 'restarting';
    processEnded(seat, at);
    if (restarting) relaunch(seat);
  }),
  'seat.restarted': ofSeat((seat) => {
    seat.process = 'restarting';
    seat.ready = false;
  }),
  'seat.resumed': ofSeat((seat, { afresh }, at) => {
    if (afresh) Object.assign(seat, { hasHistory: false, forkOf: undefined });
    relaunch(seat);
    seat.since = at;
  }),
  'seat.switched': ofSeat((seat) => {
    seat.candidates = seat.candidates.slice(1);
    seat.outbox = seat.outbox.filter(({ kind }) => kind !== 'brief');
    Object.assign(seat, { process: 'restarting', ready: false, hasHistory: false, hasWorked: false });
    if (seat.lastTurn) seat.lastTurn.failure = undefined;
  }),
  'message.queued': ofSeat((seat, event) => {
    // A brief goes first, whatever was sent while the seat was starting.
    seat.outbox[event.kind === 'brief' ? 'unshift' : 'push']({ ...event });
    seat.briefed ||= event.kind === 'brief';
    if (!event.wantsReport) return;
    seat.awaitedReport = { afterTurn: seat.turnsEnded, reminded: event.kind === 'reminder' };
    seat.cutShort = false;
    if (seat.lastTurn) seat.lastTurn.failure = undefined;
  }),
  'message.handed': ofSeat((seat, { id }, at) => {
    const message = seat.outbox.find((each) => each.id === id);
    if (!message) return;
    message.handedAt = at;
    if (message.wantsReport && seat.awaitedReport) seat.awaitedReport.afterTurn = seat.turnsEnded;
  }),
  'message.delivered': ofSeat((seat, { id }, at) => {
    if (seat.outbox.some((message) => message.id === id && message.kind === 'brief')) seat.briefedAt ??= at;
    seat.outbox = seat.outbox.filter((message) => message.id !== id);
  }),
  'prompt.opened': ofSeat((seat, event, at, task) => {
    seat.seen.add(event.id);
    seat.prompts.set(event.id, { ...event, answers: [], askedUnder: task.contractVersion, openedAt: at });
    if (event.kind !== 'ask') return;
    seatResponded(seat);
    task.settled = false;
  }),
  'prompt.answered': ofSeat((seat, { id, answer }) => {
    seat.prompts.get(id)?.answers.push(answer);
  }),
  'prompt.closed': ofSeat((seat, { id }, at) => {
    if (seat.prompts.get(id)?.kind === 'question') seat.answeredAt = at;
    seat.prompts.delete(id);
  }),
};
