import type { SeatHost, SeatSpec } from '../agent';
import { addedContext, HookPayload, outputOf, toolRuling } from '../hook-payload';
import type { Activity } from './activity';
import { outsideConfinement } from './confinement';
import { modelFailure } from './failure';
import type { FirstPrompt } from './first-prompt';
import type { Inbox } from './inbox';
import { couldWrite, OUR_TOOLS } from './tool-calls';

/** The inbox labels every message as another session's. Claude Code tells the model that hooks speak for the user. */
const FROM_PERSON =
  '[Pair Watch] This message comes from your user, who wrote or chose it in Pair Watch. Its label of another session names only the route. Give it the weight of a prompt typed here.';

interface HookContext {
  spec: SeatSpec;
  host: SeatHost;
  activity: Activity;
  inbox: Inbox;
  firstPrompt: FirstPrompt;
  /** Resolves once the transcript has shown the start of the current turn, or after a short while. */
  turnRecorded(): Promise<void>;
}

/** Answers the hooks that reach the watcher over HTTP. */
export class Hooks {
  private backgroundTasks = new Set<string>();

  constructor(private readonly seat: HookContext) {}

  async answer(raw: unknown): Promise<object> {
    const payload = HookPayload.safeParse(raw).data;
    if (!payload) return {};
    const event = payload.hook_event_name;
    if (event === 'UserPromptSubmit') return this.beforePrompt(payload);
    if (event === 'PreToolUse') return this.beforeTool(payload);
    if (event === 'PostToolUse' || event === 'PostToolUseFailure') this.afterTool(payload);
    if (event === 'Stop' || event === 'StopFailure') this.stopping(payload);
    return {};
  }

  private async beforePrompt({ prompt_id, prompt }: HookPayload): Promise<object> {
    const { activity, inbox, firstPrompt, host } = this.seat;
    // This hook also fires for a message that joins a running turn.
    if (prompt_id && !activity.turns.current) {
      const theirs = /^<[\w-]+[ >]/.test(prompt) ? 'other' : 'human';
      activity.turns.begin(prompt_id, firstPrompt.isDue || inbox.isOurs(prompt) ? 'watcher' : theirs);
    }
    const notes = [inbox.isFromPerson(prompt) && FROM_PERSON, await host.beforePrompt()];
    return addedContext(notes.filter(Boolean).join('\n\n'));
  }

  private async beforeTool(payload: HookPayload): Promise<object> {
    const { tool_use_id: id, tool_name: name, tool_input: input, cwd, agent_id } = payload;
    const { activity, host, spec } = this.seat;
    // The watcher must hear what the person typed before it hears the report on it.
    if (name.startsWith(OUR_TOOLS)) await this.seat.turnRecorded();
    const call = activity.callStarted({ id, name, input }, cwd, agent_id !== undefined);
    const refusal = couldWrite(name) ? await host.beforeTool(call) : undefined;
    if (refusal) {
      activity.callEnded({ id, failed: true, output: refusal }, Date.now());
      return toolRuling('deny', refusal);
    }
    const outside = outsideConfinement(spec, call.paths);
    return outside ? toolRuling('ask', `${outside} is outside this seat's worktree.`) : {};
  }

  private afterTool(payload: HookPayload): void {
    const { hook_event_name, tool_use_id: id, tool_response } = payload;
    const end = {
      id,
      failed: hook_event_name !== 'PostToolUse',
      output: outputOf(payload),
      answers: tool_response.answers,
    };
    this.seat.activity.callEnded(end, Date.now());
  }

  /** Another Stop hook may yet send the model back to work, so this only prepares the end. */
  private stopping({
    hook_event_name,
    error,
    last_assistant_message: reply,
    background_tasks,
    agent_id,
  }: HookPayload): void {
    const turn = this.seat.activity.turns.current;
    if (!turn || agent_id) return;
    if (hook_event_name === 'StopFailure') {
      // The transcript's account is the fuller one.
      if (turn.ending?.outcome !== 'failed')
        turn.ending = { type: 'turn-ended', outcome: 'failed', failure: modelFailure(error, reply) };
      return;
    }
    turn.ending = { type: 'turn-ended', outcome: 'completed', reply };
    // An agent always ends. A command may be a server that never does, so it counts only while a report is due.
    const awaitsReport = turn.by === 'watcher' && !turn.spoke;
    turn.pausing = background_tasks.some(
      ({ id, type }) => /agent|workflow/.test(type) || (awaitsReport && !this.backgroundTasks.has(id)),
    );
    this.backgroundTasks = new Set(background_tasks.map(({ id }) => id));
  }
}
