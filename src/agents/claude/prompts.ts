import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../../system/processes';
import type { SeatEvent } from '../agent';
import { type LoggedHook, writeJson } from './files';
import { describeRequest, type PermissionRequest, type Request } from './requests';
import type { CliStatus } from './session-record';
import { type ToolEnd, toolCall } from './tool-calls';

interface Pending {
  id: string;
  at: number;
  hookPid: number;
  /** A request carries no call id, so it is paired with its call by this. */
  label: string;
  request: Request;
  /** A background agent's hook may run before its dialog shows. */
  shown: boolean;
  /** Settled, and kept only so that the end of its call is not taken for that of a twin. */
  settled: boolean;
}

/** The dialogs whose PermissionRequest hook is waiting for a reply. The terminal can answer each of them first. */
export class Prompts {
  private pending: Pending[] = [];

  constructor(
    private readonly replies: string,
    private readonly emit: (event: SeatEvent) => void,
  ) {}

  get open(): Pending[] {
    return this.pending.filter(({ settled }) => !settled);
  }

  add({ id, at, hookPid }: LoggedHook, payload: PermissionRequest): void {
    const { label } = toolCall({ id, name: payload.tool_name, input: payload.tool_input }, payload.cwd);
    const file = join(this.replies, id);
    // An empty reply only let the hook go: an earlier watcher may have died before it recorded why.
    const settled = existsSync(file) && readFileSync(file, 'utf8') !== '{}';
    const prompt = { id, at, hookPid, label, request: describeRequest(payload), shown: !payload.agent_id, settled };
    this.pending.push(prompt);
    if (!settled) this.announce([prompt]);
  }

  announce(prompts = this.open): void {
    for (const { id, request } of prompts) {
      this.emit({ type: 'prompt-opened', prompt: { id, kind: request.kind, questions: request.questions } });
    }
  }

  answer(id: string, answers: string[]): void {
    const prompt = this.open.find((other) => other.id === id);
    if (!prompt) return;
    const decision = prompt.request.decide(answers);
    this.settle(prompt, { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } });
  }

  callEnded(label: string, at: number, end: ToolEnd): void {
    const prompt = this.pending.find((other) => other.label === label && other.at <= at);
    if (!prompt) return;
    this.pending = this.pending.filter((other) => other !== prompt);
    if (!prompt.settled) this.close(prompt, prompt.request.answersIn(end));
  }

  noteStatus(status: CliStatus | undefined): void {
    if (status === 'waiting') for (const prompt of this.pending) prompt.shown = true;
  }

  /** Esc kills the hook, and an approved command may run long before its result tells of the approval. */
  closeVanished(status: CliStatus | undefined): void {
    const noDialog = status !== undefined && status !== 'waiting';
    for (const prompt of this.open) if ((noDialog && prompt.shown) || !isAlive(prompt.hookPid)) this.close(prompt);
    if (status === 'idle') this.pending = this.open;
  }

  private close(prompt: Pending, answers?: string[]): void {
    this.emit({ type: 'prompt-closed', id: prompt.id, answers });
    this.settle(prompt, {});
  }

  private settle(prompt: Pending, reply: object): void {
    writeJson(join(this.replies, prompt.id), reply);
    prompt.settled = true;
  }
}
