// The parts of the app-server protocol that we read. `codex app-server generate-ts --experimental` prints all of it.
import * as z from 'zod';

const id = z.string();
const status = z.string();

export const threadItem = z
  .discriminatedUnion('type', [
    z.object({
      type: z.literal('userMessage'),
      id,
      clientId: id.nullish(),
      content: z.array(z.object({ text: z.string().optional() })),
    }),
    z.object({
      type: z.literal('agentMessage'),
      id,
      text: z.string(),
      questions: z.array(z.object({ title: z.string(), options: z.array(z.string()).nullish() })).nullish(),
    }),
    z.object({
      type: z.literal('commandExecution'),
      id,
      status,
      command: z.string(),
      aggregatedOutput: z.string().nullish(),
    }),
    z.object({
      type: z.literal('fileChange'),
      id,
      status,
      changes: z.array(
        z.object({ path: z.string(), diff: z.string(), kind: z.object({ move_path: z.string().nullish() }) }),
      ),
    }),
    z.object({
      type: z.literal('mcpToolCall'),
      id,
      status,
      server: z.string(),
      tool: z.string(),
      arguments: z.unknown(),
      error: z.object({ message: z.string() }).nullish(),
    }),
    z.object({ type: z.literal('other') }),
  ])
  .catch({ type: 'other' });
export type ThreadItem = z.infer<typeof threadItem>;
export type ItemOf<Type extends ThreadItem['type']> = Extract<ThreadItem, { type: Type }>;

export const turnError = z.object({ message: z.string(), codexErrorInfo: z.unknown().optional() });
export type TurnError = z.infer<typeof turnError>;

export const turn = z.object({ id, status, error: turnError.nullish(), items: z.array(threadItem) });
export type CodexTurn = z.infer<typeof turn>;

export const thread = z.object({
  id,
  name: z.string().nullish(),
  path: z.string().nullish(),
  ephemeral: z.boolean(),
  parentThreadId: id.nullish(),
  status: z.object({ type: z.string() }),
});
export type Thread = z.infer<typeof thread>;

export const openedThread = z.object({
  thread,
  model: z.string(),
  reasoningEffort: z.string().nullish(),
  activePermissionProfile: z.object({ id }).nullish(),
});
export type OpenedThread = z.infer<typeof openedThread>;

export const page = <Entry extends z.ZodType>(entry: Entry) =>
  z.object({ data: z.array(entry), nextCursor: z.string().nullish() });

const limitWindow = z
  .object({ usedPercent: z.number(), windowDurationMins: z.number().nullish(), resetsAt: z.number().nullish() })
  .nullish();
const rateLimits = z.object({ primary: limitWindow, secondary: limitWindow });
export type RateLimits = z.infer<typeof rateLimits>;

const tokenCount = z.object({ totalTokens: z.number(), cachedInputTokens: z.number().catch(0) });
export type TokenCount = z.infer<typeof tokenCount>;

const requestId = z.union([z.string(), z.number()]);
export type RequestId = z.infer<typeof requestId>;

const message = <Method extends string, Params extends z.ZodRawShape>(method: Method, params: Params) =>
  z.object({ method: z.literal(method), params: z.object(params) });

export const notification = z.discriminatedUnion('method', [
  message('thread/started', { thread }),
  message('turn/started', { threadId: id, turn }),
  message('turn/completed', { threadId: id, turn }),
  message('item/started', { threadId: id, item: threadItem }),
  message('item/completed', { threadId: id, item: threadItem }),
  message('error', { threadId: id, error: turnError, willRetry: z.boolean() }),
  message('thread/tokenUsage/updated', {
    threadId: id,
    tokenUsage: z.object({ total: tokenCount }),
  }),
  message('account/rateLimits/updated', { rateLimits }),
  message('serverRequest/resolved', { requestId }),
]);
export type Notification = z.infer<typeof notification>;

const reason = z.string().nullish();
export const serverRequest = z
  .discriminatedUnion('method', [
    message('item/commandExecution/requestApproval', { reason, command: z.string().nullish() }),
    message('item/fileChange/requestApproval', { reason, itemId: id }),
    message('item/permissions/requestApproval', { reason, permissions: z.record(z.string(), z.unknown()) }),
    message('item/tool/requestUserInput', {
      questions: z.array(
        z.object({ id, question: z.string(), options: z.array(z.object({ label: z.string() })).nullish() }),
      ),
    }),
    message('mcpServer/elicitation/request', {
      serverName: z.string(),
      message: z.string().default(''),
      _meta: z.object({ tool_params: z.unknown().optional() }).nullish().catch(null),
      requestedSchema: z
        .object({ properties: z.record(z.string(), z.unknown()) })
        .nullish()
        .catch(null),
    }),
  ])
  .and(z.object({ id: requestId }));
export type ServerRequest = z.infer<typeof serverRequest>;

export const envelope = z.object({
  id: requestId.optional(),
  method: z.string().optional(),
  result: z.unknown().optional(),
  error: z.object({ message: z.string() }).optional(),
});

export function textInput(text: string): object[] {
  return [{ type: 'text', text, text_elements: [] }];
}
