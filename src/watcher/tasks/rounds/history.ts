import { existsSync } from 'node:fs';
import { mergeFacts, readTranscript } from '../../../agents/transcript';
import type { WorkHistory } from '../../../core/history';
import { materialOf } from '../../../core/material';
import type { Round, Task } from '../../../core/state';
import { fenced } from '../../../core/text';
import type { RecordPlace, TranscriptFacts } from '../../../core/transcript';
import type { Environment } from '../../../system/environment';
import { describeChatWords } from '../brief';

/** How the round's work came about. Transcripts are those bound to the task's seats by session id, and no others. */
export async function historyOf(task: Task, round: Round, env: Environment): Promise<WorkHistory> {
  const othersWords = task.chatWords.filter(({ source }) => source !== 'chat');
  return {
    transcript: await transcriptSinceCommit(task, env),
    worktree: task.worktree,
    answers: task.answers,
    personWords: task.personWords.map(({ text }) => text),
    material: {
      texts: [...materialOf(task), ...othersWords.map(describeChatWords), ...ciLog(task)],
      checklist: task.issue?.checklist,
    },
    personEdits: task.personEdits,
    overwritten: task.overwritten,
    movedRef: round.tip === task.head ? undefined : { ref: task.branch, from: task.head, to: round.tip },
  };
}

function ciLog({ pullRequest }: Task): string[] {
  const log = pullRequest?.repair && pullRequest.failure?.log;
  return log ? [`The CI failure that this change is to repair:\n${fenced(log)}`] : [];
}

async function transcriptSinceCommit(task: Task, env: Environment): Promise<TranscriptFacts | undefined> {
  const files = task.seats.flatMap(({ transcripts }) => transcripts).filter((file) => existsSync(file));
  // A transcript that cannot be read leaves its claims unproven; it must not hold up the gate.
  const read = await Promise.allSettled(files.map((file) => readTranscript(file, env)));
  const each = read.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
  if (each.length === 0) return undefined;
  const facts = mergeFacts(each);
  const committedAt = task.rounds.findLast(({ closed }) => closed === 'committed')?.receipt?.at ?? 0;
  // A chat that the person opened has a past, which is no part of the task.
  const since = Math.max(committedAt, ...task.seats.map(({ chat, briefedAt = 0 }) => (chat ? briefedAt : 0)));
  const isNew = ({ time }: RecordPlace): boolean => time === undefined || time >= since;
  return { ...facts, commands: facts.commands.filter(isNew), edits: facts.edits.filter(isNew) };
}
