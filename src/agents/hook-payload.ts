import * as z from 'zod';

const text = z.string().optional().catch(undefined);
const required = z.string().catch('');

/** What a hook is told, in a seat or in a chat. The CLIs give the same fields, and each leaves some out. */
export const HookPayload = z.object({
  hook_event_name: z.string(),
  session_id: required,
  transcript_path: required,
  cwd: required,
  prompt: required,
  prompt_id: text,
  agent_id: text,
  tool_use_id: required,
  tool_name: required,
  tool_input: z.record(z.string(), z.unknown()).catch({}),
  tool_response: z
    .preprocess(
      (response) => (typeof response === 'string' ? { stdout: response } : response),
      z.object({ stdout: text, stderr: text, answers: z.record(z.string(), z.string()).optional().catch(undefined) }),
    )
    .catch({}),
  error: text,
  last_assistant_message: text,
  background_tasks: z.array(z.object({ id: z.string(), type: z.string() })).catch([]),
});
export type HookPayload = z.infer<typeof HookPayload>;

export function outputOf({ error, tool_response: { stdout, stderr } }: HookPayload): string {
  return error ?? [stdout, stderr].filter(Boolean).join('\n');
}

/** What a hook prints to add to a prompt. */
export function addedContext(additionalContext: string | undefined): object {
  return additionalContext ? { hookSpecificOutput: { hookEventName: 'UserPromptSubmit', additionalContext } } : {};
}

/** What a hook prints to rule on a tool call. */
export function toolRuling(permissionDecision: 'allow' | 'ask' | 'deny', permissionDecisionReason?: string): object {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason } };
}

/** The time limit of a hook that may wait for the person. */
export const WEEK_SECONDS = 7 * 24 * 3600;
