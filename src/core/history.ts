import type { TranscriptFacts } from './transcript';

/** What is known of how the work came about. Without it, the rules that need it stay silent or say "unproven". */
export interface WorkHistory {
  transcript?: TranscriptFacts;
  /** Where the work was done. */
  worktree?: string;
  /** Decisions that a person answered. */
  answers: { question: string; answer: string }[];
  /** What the person told the seat, oldest first. Later words win over the contract. */
  personWords: string[];
  /** What others wrote about the task, and the acceptance items that came from it. Neither is the person's word. */
  material?: { texts: string[]; checklist?: string[] };
  /** Files that the person edited, which the seat need not report. */
  personEdits: string[];
  overwritten?: Overwritten[];
  /** The commits that make up the work, where it was not done in a task. */
  commits?: { id: string; message: string }[];
  /** Set when the task's branch or the worktree's HEAD is not where the watcher left it. */
  movedRef?: { ref: string; from: string; to: string };
}

/** Lines that the person wrote in a file of the worktree, and that someone else has taken out of it. */
export interface Overwritten {
  path: string;
  lines: string[];
}
