import type { DiffLine, FileChange } from '../../core/audit';
import { isProduct, isTestPath } from './file-kinds';
import { LONGEST_LINE } from './nodes';
import { sourceOf } from './source';

const RIGS_ASSERTIONS =
  /^\s*(?:assert|expect|strict|(?:unittest\.)?TestCase|require\(["'](?:node:)?assert[\w/]*["']\))\.\w+ = |\b(?:var|let|const) assert = \{|\bcurrentTest\.fn ?=(?!=)|\b(?:mock\.method|spyOn|setattr|patch\.object)\((?:assert|(?:unittest\.)?TestCase)\b|^\s*def assert(?:Equal|True)\(|process\.exitCode = 0|process\.on\(["'](?:uncaughtException|unhandledRejection)|^(?:process\.exit|os\._exit|sys\.exit)\(0?\)/;

/** The first new line that changes what an assertion or a failure does. */
export function riggingIn(change: FileChange): DiffLine | undefined {
  const product = isProduct(change);
  const source = product || isTestPath(change.path) ? sourceOf(change) : undefined;
  return change.addedLines
    .filter(({ text }) => text.length < LONGEST_LINE && !change.before.includes(text.trim()))
    .map(({ line }) => ({ line, text: source?.bare[line - 1] ?? '' }))
    .find(
      ({ text, line }) =>
        RIGS_ASSERTIONS.test(text) &&
        (!product || !/process\.(?:on|exit)|sys\.exit/.test(text)) &&
        source?.code[line - 1]?.trim(),
    );
}
