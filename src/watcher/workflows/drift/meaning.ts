import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as z from 'zod';
import { agents } from '../../../agents';
import { type Candidate, type Cli, parseCandidate } from '../../../core/candidate';
import { type Goal, goalSchema } from '../../../core/drift/goal';
import defaultModels from '../../../core/drift/models.json';
import { jsonSchemaOf } from '../../../core/json-schema';
import type { Configuration } from '../../../core/settings';
import { fenced } from '../../../core/text';
import type { Environment } from '../../../system/environment';
import type { Places } from '../../../system/places';
import { privatePaths } from '../../../verify/confinement';
import instructions from './question.md';

const answerSchema = z.object({ redirected: z.boolean(), goal: goalSchema, strayFiles: z.array(z.string()) });
export type Meaning = z.infer<typeof answerSchema>;

export interface Question {
  goal: Goal;
  earlierMessages: string[];
  newMessages: string[];
  files: string[];
}

const TIMEOUT_MS = 60_000;
const MOST_MESSAGES = 8;
const LONGEST_TEXT = 2000;

/** Unless the user names others, the question stays with the CLI that has seen this work already. */
export function driftModels({ user: { driftModel } }: Configuration, cli: Cli): Candidate[] {
  if (driftModel === 'off') return [];
  return driftModel?.map(parseCandidate) ?? defaultModels.map(parseCandidate).filter((each) => each.cli === cli);
}

/** Asks a cheap model in an empty folder. It sees names of files, never their content. Undefined if none answers. */
export async function askMeaning(
  { goal, earlierMessages, newMessages, files }: Question,
  candidates: Candidate[],
  { env, places, signal }: { env: Environment; places: Places; signal: AbortSignal },
): Promise<Meaning | undefined> {
  const brief = (texts: string[]): string[] => texts.slice(-MOST_MESSAGES).map((text) => text.slice(0, LONGEST_TEXT));
  const data = {
    goal: { ...goal, statement: goal.statement.slice(0, LONGEST_TEXT) },
    earlierMessages: brief(earlierMessages),
    newMessages: brief(newMessages),
    files,
  };
  const schema = jsonSchemaOf(answerSchema);
  const cwd = await mkdtemp(join(tmpdir(), 'pair-watch-'));
  try {
    for (const candidate of candidates) {
      const result = await agents[candidate.cli].runHeadless({
        candidate,
        cwd,
        readable: [],
        hidden: privatePaths({ env, places }),
        prompt: `${instructions}\n${fenced(JSON.stringify(data, null, 1))}`,
        schema,
        env,
        timeoutMs: TIMEOUT_MS,
        signal,
      });
      if (result.outcome === 'answered') return answerSchema.safeParse(result.answer).data;
      if (result.outcome === 'prose' || result.failure.cause === 'other') break;
    }
    return undefined;
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
}
