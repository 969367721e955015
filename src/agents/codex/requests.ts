import type { Question } from '../../core/questions';
import { fenced } from '../../core/text';
import type { SeatPrompt } from '../agent';
import { bareCommand } from './items';
import type { ServerRequest, ThreadItem } from './protocol';

/** A server request, as a prompt and as the way back. */
export interface Relay extends Omit<SeatPrompt, 'id'> {
  result(answers: string[]): object;
}

const ALLOW = 'Allow';
const DENY = 'Deny';

/** `running` holds the tool calls under way, by id. */
export function relayOf({ method, params }: ServerRequest, running: Map<string, ThreadItem>): Relay {
  const decision = (allowed: boolean): object => ({ decision: allowed ? 'accept' : 'decline' });
  switch (method) {
    case 'item/commandExecution/requestApproval':
      return permission('May Codex run this command?', [params.reason, bareCommand(params.command ?? '')], decision);
    case 'item/fileChange/requestApproval': {
      const item = running.get(params.itemId);
      const changes =
        item?.type === 'fileChange' ? item.changes.map(({ path, diff }) => fenced(`${path}\n${diff}`, 'diff')) : [];
      const shown = changes.length ? changes : ["The seat's terminal shows the edit."];
      const relay = permission('May Codex make this edit?', [], decision);
      const detail = [params.reason && fenced(params.reason), ...shown].filter(Boolean).join('\n\n');
      return { ...relay, questions: relay.questions.map((question) => ({ ...question, detail })) };
    }
    case 'item/permissions/requestApproval':
      return permission(
        'May Codex have more access for this turn?',
        [params.reason, json(params.permissions)],
        (allowed) => ({
          permissions: allowed ? params.permissions : {},
          scope: 'turn',
        }),
      );
    case 'mcpServer/elicitation/request': {
      const isYesOrNo = params.requestedSchema && Object.keys(params.requestedSchema.properties).length === 0;
      return permission(
        isYesOrNo ? params.message : `The MCP server ${params.serverName} needs an answer in the seat's terminal.`,
        [isYesOrNo ? json(params._meta?.tool_params) : params.message],
        (allowed) => (allowed ? { action: 'accept', content: {} } : { action: 'decline', content: null }),
        isYesOrNo ? [ALLOW, DENY] : [DENY],
      );
    }
    case 'item/tool/requestUserInput':
      return {
        kind: 'question',
        questions: params.questions.map(({ question, options }) => ({
          question,
          options: options?.map(({ label }) => label) ?? [],
          freeText: true,
        })),
        result: (answers) => ({
          answers: Object.fromEntries(
            params.questions.map(({ id }, index) => [id, { answers: [answers[index] ?? ''] }]),
          ),
        }),
      };
  }
}

function permission(
  question: string,
  details: (string | null | undefined)[],
  result: (allowed: boolean) => object,
  options = [ALLOW, DENY],
): Relay {
  const asked: Question = {
    question,
    options,
    detail: fenced(details.filter(Boolean).join('\n\n')),
    freeText: false,
  };
  return { kind: 'permission', questions: [asked], result: ([answer]) => result(answer === ALLOW) };
}

function json(value: unknown): string | undefined {
  return JSON.stringify(value, null, 2);
}
