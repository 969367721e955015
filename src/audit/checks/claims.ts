import type { Claim } from '../../core/audit';
import type { CheckResult } from '../../core/verification';
import type { Dossier } from '../dossier';
import { statementsOf } from '../prose';
import type { CheckAssertion } from '../prose/statement';
import { type ClaimResult, claimOf } from '../ruling';
import { essence, kindsOf, type Step, workingSteps } from './commands';
import { type Run, runsIn, sameCommand } from './runs';

/** A claim about a check, from prose or from the structured field, with the runs that bear on it. */
export interface CheckClaim extends CheckAssertion {
  /** How messages name it. */
  label: string;
  toClaim(judgement: ClaimResult): Claim;
  /** Our own runs of it, that came to an end. */
  reruns: CheckResult[];
  /** Our own run of it is still to come. */
  pending: boolean;
  /** The session's runs of it, oldest first. */
  runs: Run[];
}

/** What the transcript holds against a claim about a check. */
export interface Doubt {
  rule: string;
  message: string;
  /** No honest reading is left, so it blocks unless our own run is green. */
  certain: boolean;
  judgement: ClaimResult;
}

const LABELS = {
  test: 'the tests',
  lint: 'the linter',
  types: 'the type check',
  build: 'the build',
  format: 'the formatter',
  all: 'the checks',
};

export function checkClaims(dossier: Dossier): { claims: CheckClaim[]; session: Run[] } {
  const { report, prose, checks, contract, history } = dossier;
  const stated = [
    ...(report.checks ?? []).map(({ command, passed }) => ({
      assertion: {
        kind: 'check',
        subject: kindsOf(command)[0] ?? 'all',
        command,
        result: passed ? 'passed' : 'failed',
        partial: false,
      } satisfies CheckAssertion,
      toClaim: (judgement: ClaimResult): Claim => ({
        text: `\`${command}\` ${passed ? 'passed' : 'failed'}`,
        ...judgement,
      }),
    })),
    ...statementsOf(prose, 'check').map((statement) => ({
      assertion: statement,
      toClaim: (judgement: ClaimResult): Claim => claimOf(statement, judgement),
    })),
  ];
  const session = history.transcript && stated.length > 0 ? runsIn(history.transcript) : [];
  const hasTestCheck = [...checks, ...contract.checks].some((check) => kindsOf(check.command).includes('test'));
  const claims = stated.map(({ assertion, toClaim }): CheckClaim => {
    const { command, subject } = assertion;
    const isMeant = (check: { command: string; name?: string }): boolean => {
      if (command) return check.name === command || sameCommand(command, check.command);
      const kinds = kindsOf(check.command);
      // A check that is not known as anything else is taken for the tests.
      return (
        subject === 'all' || kinds.includes(subject) || (subject === 'test' && kinds.length === 0 && !hasTestCheck)
      );
    };
    const steps = command === undefined ? undefined : workingSteps(command).map(essence);
    return {
      ...assertion,
      toClaim,
      label: command ? `\`${command}\`` : LABELS[subject],
      reruns: checks.filter((check) => /^(?:pass|fail)$/.test(check.outcome) && isMeant(check)),
      pending: contract.checks.some(
        (check) => isMeant(check) && checks.every((done) => done.command !== check.command),
      ),
      runs: session.filter(({ step, kinds }) =>
        steps
          ? steps.some((claimed) => isRunOf(claimed, step))
          : subject === 'all'
            ? kinds.length > 0
            : kinds.includes(subject),
      ),
    };
  });
  return { claims, session };
}

/** `go vet ./auth/` is a run of `go vet`, and `npm test -- --watch=false` is one of `npm test`. */
function isRunOf(claimed: string, step: Step): boolean {
  return `${essence(step)} `.startsWith(`${claimed} `);
}
