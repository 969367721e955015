import { existsSync, statSync } from 'node:fs';
import * as z from 'zod';
import { codeSpan, fenced, oneLine, plural } from '../../core/text';
import type { SeatPrompt } from '../agent';
import { type ToolEnd, toolCall } from './tool-calls';

export const PermissionRequest = z.object({
  hook_event_name: z.literal('PermissionRequest'),
  cwd: z.string(),
  agent_id: z.string().optional(),
  tool_name: z.string(),
  tool_input: z.record(z.string(), z.unknown()),
  permission_suggestions: z.array(z.looseObject({ type: z.string() })).catch([]),
});
export type PermissionRequest = z.infer<typeof PermissionRequest>;

/** One kind of dialog, in both directions. */
export interface Request extends Omit<SeatPrompt, 'id'> {
  /** The hook's decision for these answers. */
  decide(answers: string[]): object;
  /** What the person chose in the terminal, as far as the tool's result tells. */
  answersIn(end: ToolEnd): string[] | undefined;
}

const Questions = z.array(
  z.object({
    question: z.string(),
    multiSelect: z.boolean().optional(),
    options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  }),
);

const [APPROVE, KEEP_PLANNING] = ['Approve', 'Keep planning'];
const [ALLOW, ALLOW_ALIKE, DENY] = ['Allow', 'Allow for this session', 'Deny'];

const is = (answer: string | undefined, option: string): boolean =>
  answer?.trim().toLowerCase() === option.toLowerCase();

export function describeRequest(payload: PermissionRequest): Request {
  const asked = payload.tool_name === 'AskUserQuestion' && Questions.safeParse(payload.tool_input.questions).data;
  if (asked) return questions(payload, asked);
  return payload.tool_name === 'ExitPlanMode' ? plan(payload) : permission(payload);
}

function questions({ tool_input }: PermissionRequest, asked: z.infer<typeof Questions>): Request {
  return {
    kind: 'question',
    questions: asked.map(({ question, options, multiSelect }) => {
      const explained = options.filter(({ label, description }) => description && description !== label);
      const detail =
        explained.map(({ label, description }) => `- **${label}**: ${description}`).join('\n') || undefined;
      return { question, options: options.map(({ label }) => label), detail, multiSelect, freeText: true };
    }),
    decide(given) {
      const answers = Object.fromEntries(asked.map(({ question }, index) => [question, given[index] ?? '']));
      return { behavior: 'allow', updatedInput: { ...tool_input, answers } };
    },
    answersIn: ({ answers }) => answers && asked.map(({ question }) => answers[question] ?? ''),
  };
}

function plan({ tool_input }: PermissionRequest): Request {
  const detail = z.string().safeParse(tool_input.plan).data;
  // An allow that sets no mode leaves the dialog up.
  const updatedPermissions = [{ type: 'setMode', mode: 'acceptEdits', destination: 'session' }];
  return {
    kind: 'plan',
    questions: [{ question: 'Go ahead with this plan?', options: [APPROVE, KEEP_PLANNING], detail, freeText: true }],
    decide: ([answer]) =>
      is(answer, APPROVE) ? { behavior: 'allow', updatedInput: tool_input, updatedPermissions } : refusal(answer),
    answersIn: ({ failed }) => (failed ? undefined : [APPROVE]),
  };
}

function permission({ tool_name: name, tool_input: input, permission_suggestions, cwd }: PermissionRequest): Request {
  const { kind, label } = toolCall({ id: '', name, input }, cwd);
  // Claude Code would save some rules to a settings file. Ours end with the session.
  const rules = permission_suggestions.flatMap((update) =>
    update.type === 'addRules' ? { ...update, destination: 'session' } : [],
  );
  const question = `Allow Claude Code to ${kind === 'shell' ? 'run' : 'use'} ${oneLine(label)}?`;
  const detail = [
    kind === 'shell' ? fenced(label) : describeInput(input),
    ...(rules.length > 0 ? [`"${ALLOW_ALIKE}" also allows:`, fenced(rules.flatMap(ruleNames).join('\n'))] : []),
  ].join('\n\n');
  const options = rules.length > 0 ? [ALLOW, ALLOW_ALIKE, DENY] : [ALLOW, DENY];
  return {
    kind: 'permission',
    questions: [{ question, options, detail, freeText: true }],
    decide([answer]) {
      if (is(answer, ALLOW_ALIKE)) return { behavior: 'allow', updatedPermissions: rules };
      return is(answer, ALLOW) ? { behavior: 'allow' } : refusal(answer);
    },
    answersIn: ({ failed }) => (failed ? undefined : [ALLOW]),
  };
}

const Written = z.object({ file_path: z.string(), content: z.string() });
const Edited = z.object({
  file_path: z.string(),
  old_string: z.string(),
  new_string: z.string(),
  replace_all: z.boolean().optional(),
});

/** A write is shown as a diff. The file is not read for it: it may be one that nobody else should see. */
function describeInput(input: PermissionRequest['tool_input']): string {
  const lines = (sign: string, text: string): string => text.replace(/\n$/, '').replace(/^/gm, sign);
  const diff = (what: string, path: string, ...parts: string[]): string =>
    `${what} ${codeSpan(oneLine(path, 1000))}:\n\n${fenced(parts.join('\n'), 'diff')}`;
  const written = Written.safeParse(input).data;
  if (written) {
    const size = existsSync(written.file_path) ? statSync(written.file_path).size : 0;
    const what = size > 0 ? `**This overwrites ${plural(size, 'byte')}.** The new content of` : 'The whole of';
    return diff(what, written.file_path, lines('+', written.content));
  }
  const edited = Edited.safeParse(input).data;
  if (!edited) return fenced(JSON.stringify(input, undefined, 2));
  const { file_path, old_string, new_string, replace_all } = edited;
  return diff(replace_all ? 'Everywhere in' : 'In', file_path, lines('-', old_string), lines('+', new_string));
}

const Rules = z.object({ rules: z.array(z.object({ toolName: z.string(), ruleContent: z.string().optional() })) });

function ruleNames(update: object): string[] {
  const rules = Rules.safeParse(update).data?.rules ?? [];
  return rules.map(({ toolName, ruleContent }) => (ruleContent ? `${toolName}(${ruleContent})` : toolName));
}

function refusal(answer = DENY): object {
  return { behavior: 'deny', message: `The user did not approve this. Their answer: ${answer}` };
}
