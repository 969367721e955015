import { resolve } from 'node:path';
import * as z from 'zod';
import type { ToolCall } from '../agent';

export const OUR_TOOLS = 'mcp__pair_watch__';
export const EDIT_TOOLS = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];
export const SHELL_TOOLS = ['Bash', 'PowerShell', 'Monitor'];
const SUBJECTS = ['file_path', 'notebook_path', 'pattern', 'url', 'query', 'skill', 'description'];

export interface ToolUse {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ToolEnd {
  id: string;
  failed: boolean;
  output: string;
  /** To AskUserQuestion, by the text of each question. */
  answers?: Record<string, string>;
}

export const Answers = z.object({ answers: z.record(z.string(), z.string()) });

export function toolCall({ id, name, input }: ToolUse, cwd: string): ToolCall {
  if (SHELL_TOOLS.includes(name)) return { id, kind: 'shell', label: String(input.command ?? name), paths: [] };
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  if (!subject) return { id, kind: 'other', label: name, paths: [] };
  if (!EDIT_TOOLS.includes(name)) return { id, kind: 'other', label: `${name} ${subject}`, paths: [] };
  const path = resolve(cwd, subject);
  return { id, kind: 'edit', label: `${name} ${path}`, paths: [path] };
}

/** Another server's tool may do anything. */
export function couldWrite(name: string): boolean {
  return [...EDIT_TOOLS, ...SHELL_TOOLS].includes(name) || (name.startsWith('mcp__') && !name.startsWith(OUR_TOOLS));
}
