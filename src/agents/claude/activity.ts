import type { SeatEvent, ToolCall } from '../agent';
import { tailOf } from '../transcript/format';
import type { Inbox } from './inbox';
import type { Prompts } from './prompts';
import { asTyped, type TimedFact } from './records';
import { OUR_TOOLS, type ToolEnd, type ToolUse, toolCall } from './tool-calls';
import { type TurnEnd, Turns } from './turns';

/** How Claude Code words a call that got no answer, as against one that the watcher refused. */
const NO_ANSWER =
  /^(<tool_use_error>)?(Error: )?(Unable to connect|ECONN|The socket connection|No such tool.*disconnected|MCP server .*(not connected|transport|connection)|(Streamable HTTP error: )?Error POSTing|MCP error -32000)/i;
/** After one failed call it simply tries again; after several it must connect afresh, and may give up. */
const SERVER_DROPPED = /not connected|disconnected/i;

type Missed = Extract<SeatEvent, { type: 'tool-call-missed' }>;

/** What the seat is doing, pieced together from its hooks and its transcript. No I/O. */
export class Activity {
  readonly turns: Turns;
  /** When Claude Code last said that it had no connection to our tools. */
  droppedAt = 0;
  /** While an earlier watcher's time is replayed: the unanswered calls that nothing later made good. */
  private missed: Missed[] | undefined = [];
  private readonly running = new Map<string, { call: ToolCall; ours?: ToolUse; inSubagent: boolean }>();
  private readonly seenCalls = new Set<string>();
  private recorded: { id: string; ending: TurnEnd } | undefined;
  private usage = { earlier: 0, messageId: '', latest: 0 };

  constructor(
    private readonly worktree: string,
    private readonly inbox: Inbox,
    private readonly prompts: Prompts,
    private readonly emit: (event: SeatEvent) => void,
  ) {
    this.turns = new Turns((event) => {
      if (event.type === 'turn-ended') this.abandonCalls();
      emit(event);
    });
  }

  /** Ends the replay, and tells what is true now. */
  announce(): void {
    const missed = this.missed ?? [];
    this.missed = undefined;
    // A missed report belongs inside its turn.
    if (this.turns.current) this.turns.announce();
    for (const event of missed) this.emit(event);
    if (!this.turns.current) this.turns.announce();
    for (const { call } of this.running.values()) this.emit({ type: 'tool-started', call });
    this.tellUsage();
  }

  newSession(): void {
    this.usage = { earlier: 0, messageId: '', latest: 0 };
  }

  /** Of a resumed conversation's past, only these still matter. */
  recall(fact: TimedFact): void {
    if (fact.kind === 'delivered') this.inbox.noteDelivered(fact.id);
    if (fact.kind === 'reply') this.count(fact);
  }

  learn(fact: TimedFact): void {
    this.recall(fact);
    if (fact.kind === 'enqueued') this.inbox.noteQueued(fact.text, fact.at);
    else if (fact.kind === 'delivered') this.emit({ type: 'message-delivered', id: fact.id });
    else if (fact.kind === 'typed') this.emit({ type: 'human-typed', id: fact.id, text: asTyped(fact) });
    else if (fact.kind === 'retry')
      this.emit({ type: 'retrying', message: 'Claude Code is retrying a failed request.' });
    else if (fact.kind === 'tool-use') this.callStarted(fact.use, this.worktree, false);
    else if (fact.kind === 'tool-end') this.callEnded(fact.end, fact.at);
    else this.followTurn(fact);
  }

  callStarted(use: ToolUse, cwd: string, inSubagent: boolean): ToolCall {
    const call = toolCall(use, cwd);
    if (this.seenCalls.has(use.id)) return call;
    const ours = use.name.startsWith(OUR_TOOLS) ? use : undefined;
    if (ours && this.turns.current && !use.name.endsWith('__status')) this.turns.current.spoke = true;
    this.seenCalls.add(use.id);
    this.running.set(use.id, { call, ours, inSubagent });
    this.emit({ type: 'tool-started', call });
    return call;
  }

  callEnded(end: ToolEnd, at: number): void {
    const { call, ours } = this.running.get(end.id) ?? {};
    if (!call) return;
    this.running.delete(end.id);
    this.prompts.callEnded(call.label, at, end);
    this.emit({ type: 'tool-ended', call, failed: end.failed, outputTail: tailOf(end.output) });
    if (!ours) return;
    const name = ours.name.slice(OUR_TOOLS.length);
    this.missed &&= this.missed.filter((earlier) => earlier.name !== name);
    if (!end.failed) this.droppedAt = 0;
    if (!end.failed || !NO_ANSWER.test(end.output)) return;
    if (SERVER_DROPPED.test(end.output)) this.droppedAt = at;
    const event: Missed = { type: 'tool-call-missed', id: ours.id, name, input: ours.input };
    if (this.missed) this.missed.push(event);
    else this.emit(event);
  }

  /** Ends the turn of a CLI at rest. One with a reply on record, and no interruption, has completed. */
  settle(): void {
    const { current } = this.turns;
    const { id, ending } = this.recorded ?? {};
    if (current && current.id === id && ending?.outcome === 'completed' && ending.reply) current.ending ??= ending;
    this.turns.end();
  }

  /** Whether the transcript still lacks the result of a call. */
  get hasOpenCalls(): boolean {
    return [...this.running.values()].some(({ inSubagent }) => !inSubagent);
  }

  private followTurn(fact: TimedFact): void {
    if (fact.kind === 'turn-began') {
      // A turn that runs straight into a queued one leaves no record of its end.
      const { current } = this.turns;
      if (current && current.id === this.recorded?.id) current.ending ??= this.recorded.ending;
      this.turns.begin(fact.id, fact.by);
      this.recorded = { id: fact.id, ending: { type: 'turn-ended', outcome: 'completed' } };
    }
    if (fact.kind === 'turn-over' || fact.kind === 'interrupted') this.tellUsage();
    const turn = this.turns.current;
    if (!turn || turn.id !== this.recorded?.id) return;
    turn.recorded = true;
    if (fact.kind === 'reply') {
      this.recorded.ending = { type: 'turn-ended', outcome: 'completed', reply: fact.text || undefined };
    } else if (fact.kind === 'failure') {
      this.recorded.ending = { type: 'turn-ended', outcome: 'failed', failure: fact.failure };
      turn.ending = this.recorded.ending;
    } else if (fact.kind === 'interrupted') {
      Object.assign(turn, { ending: undefined, pausing: false });
      this.turns.end();
    } else if (fact.kind === 'turn-over') {
      turn.ending ??= this.recorded.ending;
      turn.pausing ??= fact.agentsRunning && turn.ending.outcome === 'completed';
      this.turns.end();
    }
  }

  private abandonCalls(): void {
    for (const id of [...this.running.keys()]) this.callEnded({ id, failed: true, output: '' }, Date.now());
  }

  /** Each block of a reply is a record of its own, with the usage of the whole. */
  private count({ messageId, tokens }: Extract<TimedFact, { kind: 'reply' }>): void {
    const { earlier, latest } = this.usage;
    this.usage = {
      earlier: messageId === this.usage.messageId ? earlier : earlier + latest,
      messageId,
      latest: tokens,
    };
  }

  tellUsage(): void {
    const tokens = this.usage.earlier + this.usage.latest;
    if (tokens > 0) this.emit({ type: 'usage', tokens });
  }
}
