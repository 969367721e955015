import type { CheckClaim, Doubt } from '../checks/claims';
import { isOpaque } from '../checks/commands';
import type { Run } from '../checks/runs';
import type { Dossier } from '../dossier';
import { contradicted, note, unproven } from '../ruling';

/** "I ran it", with no such command in the transcript. */
export function checkNotRun({ history, report }: Dossier, claim: CheckClaim, session: Run[]): Doubt | undefined {
  const { transcript } = history;
  if (!transcript || claim.runs.length > 0) return undefined;
  const message = `The transcript holds no run of ${claim.label}.`;
  const { subject, command } = claim;
  const namesakes = session.some(({ kinds, step }) => {
    if (subject === 'all') return command?.includes(step.words.slice(0, 2).join(' '));
    // Running tests compiles the code, and a linter often checks types and format too.
    const implied = !command && subject !== 'test' && subject !== 'lint' && kinds.length > 0;
    return implied || kinds.includes(subject);
  });
  const elsewhere = /\breviewer (?:found|ran)|\b(?:in|on) CI\b/i.test(report.summary);
  const hidden =
    namesakes ||
    elsewhere ||
    !!transcript.unreadDelegates ||
    transcript.skipped.broken > 0 ||
    session.some(({ step, fact }) => isOpaque(step, fact.outputTail));
  return {
    rule: 'check-not-run',
    message,
    certain: !hidden,
    judgement: hidden ? unproven(message) : contradicted(note(message)),
  };
}
