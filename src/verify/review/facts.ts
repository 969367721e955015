import type { Audit, Claim } from '../../core/audit';
import { describeCheck, describeHunk, placeOf, placeOfHunk } from '../../core/receipt';
import { oneLine, shortened } from '../../core/text';
import type { TranscriptFacts } from '../../core/transcript';
import type { CheckResult, OtherRun, TestProbeResult, TestResult } from '../../core/verification';
import type { Facts } from './request';

const LONGEST_LIST = 200;
/** Of a larger suite, only the tests that differ from the base are named. */
const MOST_TESTS = 60;
const MOST_COMMANDS = 120;
const MOST_OUTPUTS = 30;
const LONGEST_COMMAND = 600;
const LONGEST_OUTPUT = 800;

const PROBE_TITLES = {
  'base-tests-on-new-code': "The base's version of these files, with the new code",
  'new-tests-on-base': "These new test files, with the base's code",
};

/** The statements that the reviewer rules on. Each one's number is its place in this list, from 1. */
export function openStatements({ claims }: Audit): Claim[] {
  return claims.filter(({ status }) => status === 'unchecked' || status === 'unproven');
}

/** A tick is given as the fact behind it, since a reader takes "verified" to cover the whole sentence. */
export function describeFacts({ audit, checks, probes = [], hunks, unfinished }: Facts): object {
  const found = audit.claims.flatMap(({ status, fact }) => (status === 'verified' && fact) || []);
  return {
    unfinished: unfinished ? 'The checks are still running. Call `evidence` before you answer.' : undefined,
    found: capped([...new Set(found)]),
    findings: capped(
      audit.findings.map((each) => `${each.severity} ${each.rule} ${placeOf(each)}`.trim().concat(`: ${each.message}`)),
    ),
    checks: checks.map(checkFacts),
    probes: probes.map(probeFacts),
    hunks: hunks?.some(({ status }) => status !== 'not-tried')
      ? capped(hunks.map((hunk) => `${placeOfHunk(hunk)} ${hunk.status}: ${describeHunk(hunk)}`))
      : 'Not tried so far.',
  };
}

/** `clean` takes secrets out of a text, which must happen before it is cut. */
export function describeSession(transcript: TranscriptFacts | undefined, clean: (text: string) => string): object {
  if (!transcript) return { commands: 'There is no transcript, so what the agent ran is not known.' };
  const { commands, serverTools, unreadDelegates } = transcript;
  const shown = commands.slice(-MOST_COMMANDS);
  return {
    earlierCommandsNotShown: commands.length - shown.length || undefined,
    subagentsWhoseCommandsAreNotKnown: unreadDelegates,
    otherToolsCalled: serverTools,
    commands:
      shown.length === 0
        ? 'It ran none.'
        : shown.map(({ command, outcome, outputTail }, index) => ({
            command: shortened(clean(command), LONGEST_COMMAND),
            outcome,
            outputEnd:
              outputTail && index >= shown.length - MOST_OUTPUTS
                ? clean(outputTail).trim().slice(-LONGEST_OUTPUT)
                : undefined,
          })),
  };
}

export function capped(items: string[]): string[] {
  return items.length > LONGEST_LIST
    ? [...items.slice(0, LONGEST_LIST), `and ${items.length - LONGEST_LIST} more`]
    : items;
}

function checkFacts(check: CheckResult): object {
  const { command, knownFailures, results = [], onBase } = check;
  const [now, before] = [results.map(testLine), onBase?.results?.map(testLine)];
  const [nowSet, beforeSet] = [new Set(now), new Set(before)];
  return {
    command,
    onWork: describeCheck(check),
    onBase: onBase && describeRun(onBase),
    knownFailures,
    testsOnlyOnWork: before && capped(now.filter((line) => !beforeSet.has(line))),
    testsOnlyOnBase: before && capped(before.filter((line) => !nowSet.has(line))),
    [before ? 'testsOnBoth' : 'tests']:
      now.length <= MOST_TESTS ? now.filter((line) => !before || beforeSet.has(line)) : undefined,
  };
}

function probeFacts(probe: TestProbeResult): object {
  const { kind, paths, command, tests, results } = probe;
  const failing = results?.filter(({ status }) => status === 'failed').map(({ name }) => name) ?? tests?.failing ?? [];
  return {
    run: PROBE_TITLES[kind],
    files: capped(paths),
    command,
    result: describeRun(probe),
    failing: capped(failing),
  };
}

function describeRun({ outcome, tests }: OtherRun): string {
  return describeCheck({ command: '', durationMs: 0, outputTail: '', outcome, tests });
}

function testLine({ name, file, status }: TestResult): string {
  return oneLine(`${status}: ${name}${file ? ` (${file})` : ''}`, 300);
}
