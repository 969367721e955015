import * as z from 'zod';
import type { SeatHost, SeatSpec } from '../agent';
import type { Activity } from './activity';
import { outsideConfinement } from './confinement';
import { modelFailure } from './failure';
import type { FirstPrompt } from './first-prompt';
import type { Inbox } from './inbox';
import { Answers, couldWrite, OUR_TOOLS } from './tool-calls';

/** The inbox labels every message as another session's. Claude Code tells the model that hooks speak for the user. */
const FROM_PERSON =
  '[Pair Watch] This message comes from your user, who wrote or chose it in Pair Watch. Its label of another session names only the route. Give it the weight of a prompt typed here.';

const text = z.string().optional().catch(undefined);
const Payload = z.object({
  hook_event_name: z.string(),
  cwd: z.string(),
  prompt_id: text,
  agent_id: text,
  prompt: z.string().catch(''),
  tool_use_id: z.string().catch(''),
  tool_name: z.string().catch(''),
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z.object({ stdout: text, stderr: text, ...Answers.partial().shape }).catch({}),
  error: text,
  last_assistant_message: text,
  background_tasks: z.array(z.object({ id: z.string(), type: z.string() })).catch([]),
});
type Payload = z.infer<typeof Payload>;

interface Surroundings {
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

  constructor(private readonly seat: Surroundings) {}

  async answer(raw: unknown): Promise<object> {
    const payload = Payload.safeParse(raw).data;
    const output = payload && (await this.handle(payload));
    return output ? { hookSpecificOutput: { hookEventName: payload.hook_event_name, ...output } } : {};
  }

  private async handle(payload: Payload): Promise<object | undefined> {
    const event = payload.hook_event_name;
    if (event === 'UserPromptSubmit') return this.beforePrompt(payload);
    if (event === 'PreToolUse') return this.beforeTool(payload);
    if (event === 'PostToolUse' || event === 'PostToolUseFailure') this.afterTool(payload);
    if (event === 'Stop' || event === 'StopFailure') this.stopping(payload);
    return undefined;
  }

  private async beforePrompt({ prompt_id, prompt }: Payload): Promise<object | undefined> {
    const { activity, inbox, firstPrompt, host } = this.seat;
    // This hook also fires for a message that joins a running turn.
    if (prompt_id && !activity.turns.current) {
      const theirs = /^<[\w-]+[ >]/.test(prompt) ? 'other' : 'human';
      activity.turns.begin(prompt_id, firstPrompt.isDue || inbox.isOurs(prompt) ? 'watcher' : theirs);
    }
    const notes = [inbox.isFromPerson(prompt) && FROM_PERSON, await host.beforePrompt()];
    const additionalContext = notes.filter(Boolean).join('\n\n');
    return additionalContext ? { additionalContext } : undefined;
  }

  private async beforeTool(payload: Payload): Promise<object | undefined> {
    const { tool_use_id: id, tool_name: name, tool_input: input, cwd, agent_id } = payload;
    const { activity, host, spec } = this.seat;
    // The watcher must hear what the person typed before it hears the report on it.
    if (name.startsWith(OUR_TOOLS)) await this.seat.turnRecorded();
    const call = activity.callStarted({ id, name, input }, cwd, agent_id !== undefined);
    const refusal = couldWrite(name) ? await host.beforeTool(call) : undefined;
    if (refusal) {
      activity.callEnded({ id, failed: true, output: refusal }, Date.now());
      return { permissionDecision: 'deny', permissionDecisionReason: refusal };
    }
    const outside = outsideConfinement(spec, call.paths);
    if (!outside) return undefined;
    return { permissionDecision: 'ask', permissionDecisionReason: `${outside} is outside this seat's worktree.` };
  }

  private afterTool({ hook_event_name, tool_use_id: id, tool_response, error }: Payload): void {
    const { stdout, stderr, answers } = tool_response;
    const output = error ?? [stdout, stderr].filter(Boolean).join('\n');
    this.seat.activity.callEnded({ id, failed: hook_event_name !== 'PostToolUse', output, answers }, Date.now());
  }

  /** Another Stop hook may yet send the model back to work, so this only prepares the end. */
  private stopping({
    hook_event_name,
    error,
    last_assistant_message: reply,
    background_tasks,
    agent_id,
  }: Payload): void {
    const turn = this.seat.activity.turns.current;
    if (!turn || agent_id) return;
    if (hook_event_name === 'StopFailure') {
      // The transcript's account is the fuller one.
      if (turn.ending?.outcome !== 'failed')
        turn.ending = { type: 'turn-ended', outcome: 'failed', failure: modelFailure(error, reply) };
      return;
    }
    turn.ending = { type: 'turn-ended', outcome: 'completed', reply };
    // An agent always ends. A command may be a server that never does, so it counts only while we are owed a report.
    const owesReport = turn.by === 'watcher' && !turn.spoke;
    turn.pausing = background_tasks.some(
      ({ id, type }) => /agent|workflow/.test(type) || (owesReport && !this.backgroundTasks.has(id)),
    );
    this.backgroundTasks = new Set(background_tasks.map(({ id }) => id));
  }
}
