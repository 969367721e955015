import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { readAnthropicRequest } from './anthropic-request';
import type { Dialect, Reply } from './dialect';
import type { Failure, ModelError, ModelRequest, Part } from './script';

type Block = { type: string; id?: string; text?: string; input?: unknown };

/** The Messages API, as Claude Code uses it. */
export const anthropic: Dialect = {
  read: readAnthropicRequest,
  reply: (step, request) =>
    'error' in step
      ? failure(step)
      : message(
          [step].flat().flatMap((part) => blocks(part, request.cwd)),
          request,
        ),
};

function blocks(step: Part, cwd: string): Block[] {
  if ('say' in step) return [{ type: 'text', text: step.say }];
  if ('shell' in step) return [call('Bash', { command: step.shell })];
  if ('read' in step) return [call('Read', { file_path: within(cwd, step.read) })];
  if ('write' in step) {
    const file_path = within(cwd, step.write.path);
    const write = call('Write', { file_path, content: step.write.content });
    // Claude Code refuses to overwrite a file that it has not read.
    return !isAbsolute(file_path) || existsSync(file_path) ? [call('Read', { file_path }), write] : [write];
  }
  if ('tool' in step) return [call(`mcp__${step.server ?? 'pair_watch'}__${step.tool}`, step.input)];
  if ('question' in step) {
    const { question, options, multiSelect = false } = step.question;
    const choices = options.map((label) => ({ label, description: label }));
    return [call('AskUserQuestion', { questions: [{ question, header: 'Question', options: choices, multiSelect }] })];
  }
  if ('plan' in step) return [call('ExitPlanMode', { plan: step.plan })];
  if ('answer' in step) return [call('StructuredOutput', step.answer)];
  return [{ ...call('', {}), ...step.raw }];
}

/** While the folder is unknown the path stays relative, and Claude Code resolves it. */
function within(cwd: string, path: string): string {
  return cwd ? resolve(cwd, path) : path;
}

function call(name: string, input: object): Block & { name: string } {
  return { type: 'tool_use', id: `toolu_${randomUUID().replaceAll('-', '')}`, name, input };
}

function message(content: Block[], { model, body }: ModelRequest): Reply {
  const stop_reason = content.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
  const usage = { input_tokens: 100, output_tokens: 20 };
  const envelope = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model, stop_sequence: null, usage };
  if (!(body as { stream?: boolean }).stream) return { status: 200, json: { ...envelope, content, stop_reason } };
  return {
    events: [
      { type: 'message_start', message: { ...envelope, content: [], stop_reason: null } },
      ...content.flatMap((block, index) => {
        const [start, delta] =
          block.type === 'tool_use'
            ? [
                { ...block, input: {} },
                { type: 'input_json_delta', partial_json: JSON.stringify(block.input) },
              ]
            : [
                { type: block.type, text: '' },
                { type: 'text_delta', text: block.text },
              ];
        return [
          { type: 'content_block_start', index, content_block: start },
          { type: 'content_block_delta', index, delta },
          { type: 'content_block_stop', index },
        ];
      }),
      { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage },
      { type: 'message_stop' },
    ],
  };
}

const failures: Record<ModelError, [status: number, type: string, message: string]> = {
  authentication: [401, 'authentication_error', 'invalid x-api-key'],
  'model-missing': [404, 'not_found_error', 'model: not found'],
  quota: [400, 'invalid_request_error', 'Your credit balance is too low to access the Anthropic API.'],
  server: [500, 'api_error', 'Internal server error'],
};

function failure({ error, resetsAt, retryAfter }: Failure): Reply {
  const [status, type, message] = resetsAt ? [429, 'rate_limit_error', 'Usage limit reached.'] : failures[error];
  const headers = {
    'x-should-retry': String(Boolean(retryAfter)),
    ...(retryAfter && { 'retry-after': String(retryAfter) }),
    ...(resetsAt && {
      'anthropic-ratelimit-unified-status': 'rejected',
      'anthropic-ratelimit-unified-representative-claim': 'five_hour',
      'anthropic-ratelimit-unified-reset': resetsAt,
    }),
  };
  return { status, json: { type: 'error', error: { type, message } }, headers };
}
