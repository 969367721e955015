import { readdir } from 'node:fs/promises';
import { dirname, join, relative } from 'node:path';
import type { RecordPlace } from '../../core/transcript';
import { addEdit, addHumanWords, type Reading, type TranscriptFormat } from '../transcript/format';
import { count, type Fields, fields, isFields, list, text } from '../transcript/values';
import { eventOf, labelOf, userMessage } from './records';
import { type CallMemory, readCall, readCallOutput, readExecution } from './transcript-calls';

export interface CodexMemory extends CallMemory {
  /** Its user messages come from another agent. */
  subagent: boolean;
  /** So do those of a /review. */
  reviewing: boolean;
}

/** Any other kind of record, or of item, is counted as unknown. */
const FACTLESS = [
  'world_state',
  'token_usage_record',
  'retained_context',
  'compacted',
  'inter_agent_communication_metadata',
];
const FACTLESS_ITEMS =
  /^(message|agent_message|reasoning|additional_tools|ghost_snapshot|compaction\w*|tool_search_\w+|image_generation_call)$/;
const KINDS = new Set(['session_meta', 'turn_context', 'response_item', 'event_msg', ...FACTLESS]);
const CALLS = new Set(['function_call', 'custom_tool_call', 'local_shell_call', 'web_search_call']);

export const transcripts: TranscriptFormat<CodexMemory> = {
  recognises: ({ type, payload }) => KINDS.has(text(type)) && isFields(payload),

  newMemory: () => ({
    open: new Map(),
    commands: new Map(),
    processes: new Map(),
    sites: [],
    children: new Set(),
    subagent: false,
    reviewing: false,
  }),

  read({ type, payload: given }, place, reading) {
    const payload = fields(given);
    const { facts, memory } = reading;
    if (type === 'session_meta' || type === 'turn_context') {
      memory.cwd = text(payload.cwd) || memory.cwd;
      facts.cwd ??= memory.cwd;
      memory.subagent ||= fields(payload.source).subagent !== undefined;
      memory.logsExecutions ||= payload.history_mode === 'paginated';
    } else if (type === 'event_msg') readEvent(eventOf({ type, payload }), place, reading);
    else if (type !== 'response_item') return KINDS.has(text(type));
    else if (CALLS.has(text(payload.type))) readCall(payload, place, reading);
    else if (text(payload.type).endsWith('_call_output')) readCallOutput(payload, place, reading);
    else return FACTLESS_ITEMS.test(text(payload.type));
    return true;
  },

  delegates: ({ children }) => children.size,

  /** Rollouts lie in sessions/YYYY/MM/DD, and each name ends with its thread's id. */
  async subagentFiles(file, { children }) {
    if (children.size === 0) return [];
    const root = dirname(file).replace(/\/\d{4}\/\d\d\/\d\d$/, '');
    const names = await readdir(root, { recursive: root !== dirname(file) });
    const isChild = (name: string): boolean => children.has(/([\da-f-]{36})\.jsonl$/.exec(name)?.[1] ?? '');
    return names
      .filter((name) => isChild(name) && name !== relative(root, file))
      .sort()
      .map((name) => join(root, name));
  },
};

function readEvent(event: Fields, place: RecordPlace, reading: Reading<CodexMemory>): void {
  const { facts, memory } = reading;
  const message = userMessage(event);
  if (message && !memory.subagent && !memory.reviewing && (labelOf(message.clientId) ?? 'human') === 'human') {
    facts.humanPrompts++;
    addHumanWords(facts, place, message.words);
  }
  switch (event.type) {
    case 'entered_review_mode':
    case 'EnteredReviewMode':
      memory.reviewing = true;
      break;
    case 'exited_review_mode':
    case 'ExitedReviewMode':
      memory.reviewing = false;
      break;
    case 'exec_command_end':
    case 'CommandExecution':
      readExecution(event, place, reading);
      break;
    case 'patch_apply_end':
    case 'FileChange':
      if (!(event.success ?? event.status === 'completed')) break;
      memory.open.delete(text(event.call_id ?? event.id));
      for (const [path, change] of Object.entries(fields(event.changes))) {
        for (const touched of [path, text(fields(change).move_path)]) addEdit(facts, place, memory.cwd, touched);
      }
      break;
    case 'token_count':
      if (event.info) facts.outputTokens = count(fields(fields(event.info).total_token_usage).output_tokens);
      break;
    case 'collab_agent_spawn_end':
    case 'sub_agent_activity':
    case 'SubAgentActivity':
    case 'CollabAgentToolCall':
      for (const id of [event.new_thread_id, event.agent_thread_id, ...list(event.receiver_thread_ids)]) {
        if (text(id)) memory.children.add(text(id));
      }
  }
}
