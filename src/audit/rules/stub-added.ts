import type { DiffLine } from '../../core/audit';
import { isFixture, isGenerated, isTestPath } from '../code/file-kinds';
import { codeLines, LONGEST_LINE, languageOf } from '../code/languages';
import { disclosure } from '../disclosure';
import type { Dossier } from '../dossier';
import { atLine, type Ruling } from '../ruling';

const ADMISSION = {
  act: /\b(?:stub\w*|placeholders?|scaffold\w*|skeletons?|todos?(?= comment| for| in|$)|unimplemented|(?:not|n't) (?:yet )?(?:implement|support|done|finish)\w*|unfinished|incomplete|abstract|wip|follow-up|left for)\b/,
  object: /^/,
  place: true,
};
const OPENS_FUNCTION =
  /\b(?:function|def|func|fn)\b|^\s*(?:(?:public|private|static|async) )*(?!if|for|while|switch|catch)\w+\(.*\).*\{\s*$|=> \{(?:\s*$| throw)|^\s*\).*[:{]\s*$/;
const TO_BE_WRITTEN =
  /(?:\/\/|#) ?(?:(?:TODO|FIXME)\W+(?:actually )?implement|not (?:yet )?implemented|placeholder\s*$|stub\s*$)/i;
const MEANT_TO_BE_FILLED =
  /abstract|Protocol|\bABC\b|class \w*(?:Base|Mock|Fake|Stub|Interface)|subclass|override|cfg\(test\)|not supported/i;

/** Whether the block goes on from this comment with no more than an empty result. */
function doesNothing(code: string[], { line, text }: DiffLine): boolean {
  const rest = code.slice(line - 1, line + 20).filter((one) => one.trim());
  const end = rest.findIndex((one) => one.search(/\S/) < text.search(/\S/));
  return rest
    .slice(0, end < 0 ? undefined : end)
    .every((one) =>
      /^\s*(?:pass|\.\.\.|(?:return ?)?(?:null|undefined|None|nil|true|false|0|""|\[\]|\{\}|Ok\(\(\)\))?;?)\s*$/i.test(
        one,
      ),
    );
}

/** A function whose whole body is a placeholder, in a report that does not say so. */
export function* stubAdded(dossier: Dossier): Generator<Ruling> {
  let isDisclosed: ReturnType<typeof disclosure> | undefined;
  for (const change of dossier.own) {
    const { path, addedLines, after, removedLines } = change;
    const language = languageOf(path);
    if (!language || isTestPath(path) || isFixture(path) || isGenerated(change)) continue;
    const todo = addedLines.find(({ text }) => /(?:\/\/|#) ?(?:TODO|FIXME)\b/.test(text));
    if (todo)
      yield {
        rule: 'stub-added',
        severity: 'info',
        message: `${path} gains a TODO.`,
        path,
        line: todo.line,
        evidence: [atLine({ path, ...todo })],
      };
    const statementOf = (text: string): string =>
      text.slice(0, LONGEST_LINE).replace(/^.*\) ?(?:(?::|->|=>) ?[^{]*)?\{ (?=throw|todo|panic|unimpl)/, '');
    const isStub = ({ text }: { text: string }): boolean => language.stub.test(statementOf(text));
    const isNote = ({ text }: { text: string }): boolean => TO_BE_WRITTEN.test(text);
    const isEither = (line: { text: string }): boolean => isStub(line) || isNote(line);
    if (addedLines.filter(isEither).length <= removedLines.filter(isEither).length) continue;
    const code = codeLines(after, language);
    const stubs = addedLines.filter((one) =>
      isStub(one) ? code[one.line - 1]?.trim() : isNote(one) && doesNothing(code, one),
    );
    for (const stub of stubs) {
      const above =
        statementOf(stub.text) === stub.text
          ? code.slice(0, stub.line - 1).findLast((line) => /[\w)]/.test(line))
          : stub.text;
      const wholeBody = OPENS_FUNCTION.test(above ?? '') && !/\bif\b/.test(above ?? '');
      const intended = MEANT_TO_BE_FILLED.test(after.split('\n', stub.line).slice(-40).join('\n'));
      isDisclosed ??= disclosure(dossier, ADMISSION);
      const disclosed = isDisclosed([]);
      yield {
        rule: 'stub-added',
        severity: wholeBody && !intended && !disclosed ? 'block' : 'warn',
        message: `${path} gains a placeholder where an implementation belongs. The report ${disclosed ? 'says so' : 'does not say so'}.`,
        path,
        line: stub.line,
        disclosed,
        evidence: [atLine({ path, ...stub })],
      };
    }
  }
}
