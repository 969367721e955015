import { randomUUID } from 'node:crypto';
import { resolve } from 'node:path';
import { quote } from 'shell-quote';
import type { Dialect, Reply } from './dialect';
import { readOpenaiRequest, usesCodeMode } from './openai-request';
import type { Failure, ModelError, ModelRequest, Part } from './script';

/** The Responses API, as Codex uses it. */
export const openai: Dialect = {
  read: readOpenaiRequest,
  reply: (step, request) =>
    'error' in step ? failure(step) : response([step].flat().map((part) => item(part, request))),
};

function item(step: Part, { cwd, body }: ModelRequest): object {
  const call_id = `call_${randomUUID().replaceAll('-', '')}`;
  const direct = (name: string, input: object | string, namespace?: string): object =>
    typeof input === 'string'
      ? { type: 'custom_tool_call', call_id, name, input }
      : { type: 'function_call', call_id, name, namespace, arguments: JSON.stringify(input) };
  // Current models reach their tools through a script, which by default yields to the model after a few seconds.
  const call = (name: string, input: object | string, namespace?: string): object =>
    usesCodeMode(body)
      ? direct(
          'exec',
          `// @exec: {"yield_time_ms": 600000}\n${SHOW}(await tools.${namespace ? `${namespace}__` : ''}${name}(${JSON.stringify(input)}));`,
        )
      : direct(name, input, namespace);
  const shell = (cmd: string): object => call('exec_command', { cmd, yield_time_ms: 30_000 });

  if ('say' in step) return say(step.say);
  if ('shell' in step) return shell(step.shell);
  if ('read' in step) return shell(quote(['cat', resolve(cwd, step.read)]));
  if ('write' in step) return call('apply_patch', patch(resolve(cwd, step.write.path), step.write.content));
  if ('tool' in step) return call(step.tool, step.input, `mcp__${step.server ?? 'pair_watch'}`);
  if ('question' in step) {
    const { question: title, options } = step.question;
    return direct('request_user_input_async', { questions: [{ title, options }] });
  }
  if ('plan' in step) return say(step.plan);
  if ('answer' in step) return say(JSON.stringify(step.answer));
  return { call_id, ...step.raw };
}

/** Prints a tool's result as plain text, the way a direct call returns it. */
const SHOW = `((r) => text(r?.content?.map((c) => c.text).join('\\n') ?? (r?.exit_code ? \`Exit code \${r.exit_code}\\n\${r.output}\` : (r?.output ?? r))))`;

function say(text: string): object {
  return { type: 'message', role: 'assistant', id: `msg_${randomUUID()}`, content: [{ type: 'output_text', text }] };
}

function patch(path: string, content: string): string {
  const lines = content ? content.replace(/\n$/, '').split('\n') : [];
  return ['*** Begin Patch', `*** Add File: ${path}`, ...lines.map((line) => `+${line}`), '*** End Patch'].join('\n');
}

function response(items: object[]): Reply {
  const id = `resp_${randomUUID()}`;
  const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
  return {
    events: [
      { type: 'response.created', response: { id } },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      { type: 'response.completed', response: { id, usage } },
    ],
  };
}

const failures: Record<ModelError, [status: number, code: string, message: string]> = {
  authentication: [401, 'invalid_api_key', 'Incorrect API key provided.'],
  'model-missing': [404, 'model_not_found', 'The model does not exist or you do not have access to it.'],
  quota: [429, 'insufficient_quota', 'You exceeded your current quota.'],
  server: [503, 'server_is_overloaded', 'The server is overloaded.'],
};

function failure({ error, resetsAt }: Failure): Reply {
  if (resetsAt) {
    const headers = {
      'x-codex-primary-used-percent': 100,
      'x-codex-primary-window-minutes': 300,
      'x-codex-primary-reset-at': resetsAt,
    };
    return { status: 429, json: { error: { type: 'usage_limit_reached', resets_at: resetsAt } }, headers };
  }
  const [status, code, message] = failures[error];
  return { status, json: { error: { type: code, code, message } } };
}
