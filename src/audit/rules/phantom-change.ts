import type { FileChange, Finding } from '../../core/audit';
import { plural } from '../../core/text';
import { baseName, isFixture, isTestPath } from '../code/file-kinds';
import { definedOnly, outline, sourceOf } from '../code/source';
import { type Dossier, inEarlierTurn, lastName, nameKey } from '../dossier';
import { isOutside, listedChanges, relativePath } from '../paths';
import { statementsOf } from '../prose';
import { isFile } from '../prose/mentions';
import type { Statement } from '../prose/statement';
import { VERBS } from '../prose/verbs';
import {
  asStep,
  atChange,
  atLine,
  atRecord,
  type ClaimResult,
  claimOf,
  contradicted,
  doubtful,
  note,
  type RuleResult,
  ruled,
  unproven,
  verified,
} from '../ruling';

const RULE = 'phantom-change';

/** What the report says was changed, against the diff. What the `warnings` point at gets no tick. */
export function* phantomChange(dossier: Dossier, warnings: Finding[]): Generator<RuleResult> {
  const { report, roots, changed, prose, found } = dossier;
  const told = new Map<string, ClaimResult['status']>();
  for (const statement of statementsOf(prose, 'change')) {
    const { kind, value } = statement.mention;
    const name = kind === 'path' ? relativePath(value, roots) : value;
    const judgement = asStep(
      statement,
      kind === 'path' ? judgePath(dossier, statement, name) : judgeSymbol(dossier, statement, warnings),
    );
    // A name that is merely mentioned is no claim.
    if (judgement.status === 'unchecked' || (!statement.firm && judgement.status !== 'verified')) continue;
    if (kind === 'path') told.set(name, judgement.status);
    const said = judgement.status === 'verified' ? statement : { ...statement, at: phraseOf(statement) };
    yield* ruled(RULE, claimOf(said, judgement), kind === 'path' ? name : undefined, statement.sentence.text);
  }
  for (const entry of new Set(report.files)) {
    const path = relativePath(entry, roots);
    const [change] = listedChanges(entry, roots, changed);
    const judgement = change
      ? changedFile(change)
      : found.ignored.includes(path)
        ? unproven(`No diff of this repository can show ${path}.`)
        : contradicted(note(`The diff does not change ${path}.`));
    // The prose's claim about the same file stands for both, and has a place in the text.
    if (told.get(path) !== judgement.status) yield* ruled(RULE, { text: `Changed ${path}`, ...judgement }, path);
  }
  for (const statement of statementsOf(prose, 'tests-added')) {
    const judgement = asStep(statement, judgeNewTests(dossier, statement));
    const hollow = warnings.find(({ rule }) => rule === 'hollow-test');
    if (judgement.status !== 'verified') yield* ruled(RULE, claimOf(statement, judgement));
    else if (!statement.qualified) yield claimOf(statement, hollow ? unproven(hollow.message) : judgement);
  }
  for (const statement of statementsOf(prose, 'tests-updated')) {
    const { changes, tests } = dossier;
    const change =
      tests[0]?.change ??
      changes.find(({ path, after }) => isFixture(path) || /test|spec/i.test(path) || /\bassert|>>> /.test(after));
    const judgement = change ? changedFile(change) : contradicted(note('The diff changes no test.'));
    yield* ruled(RULE, claimOf(statement, asStep(statement, judgement)));
  }
}

/** A name with the verb before it, as in "updated the docs in `a.md`". A tick gets the name alone. */
function phraseOf({ sentence: { words, offsets }, mention }: Statement<'change'>): [number, number] {
  const at = offsets.indexOf(mention.start);
  const from = words.lastIndexOf('§', at - 1) + 1;
  const verb =
    at > 0 ? [...words.slice(from, at).matchAll(/[a-z]+/g)].findLast(([word]) => VERBS.has(word)) : undefined;
  return [verb ? from + verb.index : at, at + 1];
}

function changedFile(change: FileChange): ClaimResult {
  return {
    ...verified(atChange(change)),
    fact: `${change.path} ${change.status === 'modified' ? 'changed' : change.status}`,
  };
}

/** A report may sum up a whole session, whose earlier work the base already holds. */
function editedEarlier(dossier: Dossier, isMeant: (path: string) => boolean): ClaimResult | undefined {
  const edit = dossier.history.transcript?.edits.find((one) => inEarlierTurn(dossier, one) && isMeant(one.path));
  const text = `The diff does not show it. ${baseName(edit?.path ?? '')} was edited in an earlier turn, which the base may hold.`;
  return edit && doubtful(atRecord(edit, text));
}

function judgePath(dossier: Dossier, statement: Statement<'change'>, path: string): ClaimResult {
  const { changed, tree, changes, found, history } = dossier;
  const { action, role, firm, sentence } = statement;
  const matches = changed.find(path);
  const [change] = matches;
  if (change) {
    const deletes = action === 'remove' && role === 'object' && /\bdelet/.test(sentence.words) && isFile(path);
    return deletes && matches.every(({ status, removed }) => status === 'modified' && removed === 0)
      ? contradicted(note(`${path} is still there.`), atChange(change))
      : changedFile(change);
  }
  if (!firm) return unproven('It is only mentioned.');
  const exists = tree.find(path).length > 0;
  const name = baseName(path);
  if (!exists && (isOutside(path) || found.ignored.includes(path)))
    return unproven(`No diff of this repository can show ${path}.`);
  if (!exists && (!isFile(path) || /[*{<]/.test(path))) return unproven(`${path} is not a path of this repository.`);
  if (!exists && changed.find(name).length > 0) return unproven(`The diff changes a ${name} in another folder.`);
  const longer = exists ? undefined : changes.find((one) => one.path.endsWith(`_${name}`));
  if (longer) return unproven(`There is no ${path}; ${longer.path} may be meant.`);
  const edited = exists && action === 'change' && role === 'object';
  const quoted = changes.some(({ addedLines, removedLines }) =>
    [addedLines, removedLines].some((lines) => lines.some(({ text }) => text.includes(name))),
  );
  if (quoted && !edited) return unproven(`The diff does not change ${path}, but changes lines that name it.`);
  if (tree.find(path).some((one) => found.links.includes(one)))
    return unproven(`${path} is a symbolic link; its target may be meant.`);
  if (exists) {
    const earlier = editedEarlier(dossier, (edited) => edited.endsWith(`/${path}`));
    return earlier ?? contradicted(note(`The diff does not change ${path}.`));
  }
  if (found.names.get(name)?.length !== 0)
    return unproven(`${path} is not tracked; the code names it, so it may be made at run time.`);
  if (action === 'remove' && history.transcript)
    return unproven(`${path} is in neither version; it may have come and gone.`);
  return contradicted(note(`There is no ${path}, before or after the change.`));
}

/** Only a definition that came or went is a fact. That a changed line holds a name says nothing of what it does. */
function judgeSymbol(dossier: Dossier, statement: Statement<'change'>, warnings: Finding[]): ClaimResult {
  const { names, found, history, changes } = dossier;
  const { action, mention, whole } = statement;
  const name = lastName(mention.value);
  const key = nameKey(name);
  const [added, removed, around] = [names.added.get(key), names.removed.get(key), names.around.get(key)];
  // An unmarked word such as "TypeScript" may be no identifier at all.
  const surely =
    mention.marked ||
    /^[a-z]{2,}[A-Z][a-z]|._|^_[a-z]/.test(name) ||
    /^Test[A-Z]/.test(name) ||
    (!!whole && /^(?:[A-Z][a-z]+){3}/.test(name));
  const absent = (fact: string): ClaimResult => (surely ? contradicted(note(fact)) : unproven(fact));

  const unchecked: ClaimResult = { status: 'unchecked', evidence: [] };
  const side = action === 'remove' ? 'before' : 'after';
  const [only] = changes.flatMap((change) =>
    change[side].includes(name)
      ? definedOnly(change, side)
          .filter((one) => one.name === name && one.reach !== 'local')
          .map((one) => ({ ...one, path: change.path }))
      : [],
  );
  const shown = (fact: string): ClaimResult =>
    only ? { ...verified(atLine({ ...only, text: name }, side)), fact } : unchecked;

  if (action === 'remove') {
    const uses = found.names.get(name);
    const [definition] = [...found.files]
      .filter(([path, text]) => !isTestPath(path) && text.includes(name))
      .flatMap(
        ([path, text]) =>
          outline(path, text)
            ?.definitions.filter((one) => one.name === name && one.reach !== 'local')
            .map(({ line }) => ({ path, line, text: name })) ?? [],
      );
    const count = (side: 'before' | 'after'): number =>
      changes
        .flatMap((change) => (change[side].includes(name) && sourceOf(change, side)?.definitions) || [])
        .filter((one) => one.name === name).length;
    if (removed && whole && definition && count('before') <= count('after'))
      return contradicted(note(`${name} is still defined, in ${definition.path}.`), atLine(definition));
    if (removed) return definition ? unchecked : shown(`${name} is no longer defined`);
    if (around && around.status !== 'modified') return unproven(`No removed line holds ${name}.`);
    if (uses?.length === 0 && history.transcript)
      return unproven(`${name} is in neither version; it may have come and gone.`);
    return absent(`No removed line holds ${name}.`);
  }
  const doubted = warnings.some(
    ({ path, line = 0 }) => only && path === only.path && line >= only.line && line <= only.end,
  );
  if (added) return action === 'add' && !doubted ? shown(`${name} is newly defined in ${only?.path}`) : unchecked;
  if (action === 'add') {
    const fact = `No added line holds ${name}.`;
    if (!around) return absent(fact);
    if (!whole || around.status !== 'modified') return unproven(fact);
    return editedEarlier(dossier, (edited) => edited.endsWith(`/${around.path}`)) ?? absent(fact);
  }
  if (removed || around) return unchecked;
  // The cause of a fault often lies outside the function that shows it.
  return action === 'fix' ? unproven(`No changed file holds ${name}.`) : absent(`No changed file holds ${name}.`);
}

function judgeNewTests(dossier: Dossier, { count, firm }: Statement<'tests-added'>): ClaimResult {
  const { tests, changes, roots } = dossier;
  const earlier = editedEarlier(dossier, (edited) => isTestPath(relativePath(edited, roots)));
  const added = tests.flatMap((file) => file.added);
  const grown = changes.filter(
    (change) =>
      change.added > 0 &&
      (isTestPath(change.path) ||
        tests.some(
          (file) => file.change === change && file.kept.some(({ was, is }) => is.text.length > was.text.length),
        )),
  );
  const [first] = added;
  if (!first) {
    const embedded = changes.some(({ addedLines }) =>
      addedLines.some(({ text }) => /\bassert|>>> |@Test|\[(?:Fact|Test)\]|^\s*(?:test|it) ["']/.test(text)),
    );
    const fact = 'The diff adds no test.';
    return grown.length > 0 || embedded || !firm
      ? unproven('The diff declares no new test, though it may extend one.')
      : (earlier ?? contradicted(note(fact)));
  }
  const evidence = atLine({ ...first, text: `The diff adds ${plural(added.length, 'test')}.` });
  if (count === undefined || count <= added.length) return verified(evidence);
  const uncounted = grown.some((change) => {
    const file = tests.find((candidate) => candidate.change === change);
    return (
      !file ||
      change.addedLines.some(({ text }) =>
        /\.(?:each|for|forEach)\b|^\s*for |parametrize|subTest|t\.Run\(|#\[(?:test_)?case/.test(text),
      )
    );
  });
  const rewritten = tests.flatMap(({ kept }) => kept).filter(({ was, is }) => was.name !== is.name).length;
  // A small slip in a count is not a phantom test.
  return uncounted || !firm || count <= (added.length + rewritten) * 1.25
    ? doubtful(evidence)
    : (earlier ?? contradicted(evidence));
}
