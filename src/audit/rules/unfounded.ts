import type { FileChange, Finding } from '../../core/audit';
import { isDocument, isProduct, isTestPath, stemOf } from '../code/file-kinds';
import { changesCode, definedOnly, sourceOf } from '../code/source';
import { type Dossier, lastName } from '../dossier';
import { statementsOf } from '../prose';
import type { Mention, Span } from '../prose/mentions';
import { mentionsIn, type Sentence, spanIn } from '../prose/sentences';
import { EARLIER_WORK, NEGATION, UNREAL } from '../prose/verbs';
import { atLine, clip, pointer } from '../ruling';
import { identifiers, listing, shared, stems } from '../words';

const BUILT =
  /\b(?:supports?|accepts?|takes|honou?rs|respects|validates?|added|implemented|(?:tests?|cases) (?:for|cover\w*))\b/;
const ITEMS = /(?:§|[\w-]+(?: [\w-]+)?)(?:, (?:§|[\w-]+(?: [\w-]+)?))*,? and (?:§|[\w-]+(?: [\w-]+)?)/;
const DOCUMENTED = /\b(?:updated|documented|added|noted|reflects?|describes?|mentions?|covers?|explains?|up to date)\b/;
const DOCUMENTS: [RegExp, RegExp][] = [
  [/\breadme\b/, /readme/i],
  [/\bchange ?log\b/, /change|news|history|release/i],
  [/\b(?:the|api|user) (?:docs|documentation)\b/, /\.(?:mdx?|rst|txt|adoc|html)$|doc|openapi/i],
];
const MEANS = /\b(?:raises|throws|uses|calls|now (?:use|call|raise|throw)|(?:go|goes) through) (?:an? |the )?§/g;
const FIXED =
  /(?:^\W*|\bi )(?:fixed|implemented|resolved)\b|\b(?:is|are) (?:now )?(?:fixed|resolved)\b|\bnow (?:handles|returns|rejects|accepts|supports|validates)\b/;
const NOT_CODE =
  /\b(?:tests?|specs?|fixtures?|mocks?|flak\w+|typos?|comments?|doc\w*|jsdoc|explain\w*|licen[sc]e|headers?|todos?|readme|changelog|links?|examples?|format\w*|spelling|indent\w*|lint\w*|snapshots?|assertions?)\b/i;
export const EVERYWHERE =
  /\b(?:everywhere|(?:every|all)\b(?!(?: \S+){0,2} (?:tests?|checks?|pass\w*|green)\b)|throughout|across the|no longer (?:used|called)|nothing (?:uses|calls)|fully|completely|no (?:more|remaining))\b/;

/** Prose that the diff gives no ground for. Its wording is too free to be contradicted, so these are warnings. */
export function* unfounded(dossier: Dossier): Generator<Finding> {
  const { prose, own } = dossier;
  if (own.length === 0) return;
  const said = prose.sentences.filter(({ aside, words }) => !aside && !UNREAL.test(words) && !EARLIER_WORK.test(words));
  const findings = [
    ...said
      .filter(({ words }) => !NEGATION.test(words))
      .flatMap((sentence) => [
        ...missingParts(dossier, sentence),
        ...missingDocuments(dossier, sentence),
        ...missingMeans(dossier, sentence),
      ]),
    ...workWithoutCode(dossier, said),
    ...leftovers(dossier, said),
    ...brokenImports(dossier),
    ...brokenPromises(dossier, said),
  ];
  yield* findings.slice(0, 10);
}

function warning({ report }: Dossier, span: Span, fact: string, more: Partial<Finding> = {}): Finding {
  const words = clip(report.summary.slice(span.start, span.end)).replace(/\.$/, '');
  return { rule: 'unfounded-claim', severity: 'warn', message: `The report says "${words}". ${fact}`, span, ...more };
}

/** "Supports a, b and c", where the changed files have a word of some and none of the others. */
function* missingParts(dossier: Dossier, sentence: Sentence): Generator<Finding> {
  const { words, mentions } = sentence;
  const verb = BUILT.exec(words);
  const list = verb && ITEMS.exec(words.slice(verb.index + verb[0].length));
  if (!verb || !list || list.index > 40) return;
  const from = verb.index + verb[0].length + list.index;
  const ofTests = /\b(?:tests?|cases) (?:for|cover)/.test(words.slice(0, from + 12));
  const files = dossier.own.filter((change) => (ofTests ? isTestPath(change.path) : !isDocument(change.path)));
  const written = files
    .map(({ path, after, addedLines }) => (ofTests ? addedLines.map(({ text }) => text).join() : `${path} ${after}`))
    .join('\n')
    .toLowerCase()
    .replace(/[-_]/g, '');
  const fresh = stems(files.flatMap(({ addedLines }) => addedLines.map(({ text }) => text)).join('\n'));
  const names = mentions.slice(words.slice(0, from).split('§').length - 1);
  const asked = stems(dossier.request);
  const items = list[0].split(/,? and |, /).map((item) => {
    const name = item.includes('§') ? names.shift() : undefined;
    // A name in backticks must be there as it is. Plain words are held to the diff only if the person used them too.
    const exact = name && /^-*[a-z][\w-]*(?:=.*)?$/i.test(name.value) ? name.value.replace(/=.*/, '') : undefined;
    const terms = exact ? [exact.toLowerCase().replace(/[-_]/g, '')] : name ? [] : [...stems(item)];
    const held = !!exact || terms.some((term) => asked.has(term));
    return {
      text: exact ?? item,
      missing:
        held && terms.length > 0 && !terms.some((term) => written.includes(term.slice(0, exact ? undefined : 5))),
      built: shared(stems(exact ?? item), fresh) > 0,
    };
  });
  const missing = items.filter((item) => item.missing).map(({ text }) => `"${text}"`);
  if (missing.length === 0 || !items.some(({ built }) => built)) return;
  const fact = `No ${ofTests ? 'new test' : 'changed file'} has a word of ${listing(missing)}.`;
  yield warning(dossier, spanIn(sentence, verb.index, from + list[0].length), fact, {
    path: (files.find(isProduct) ?? files[0])?.path,
  });
}

function* missingDocuments(dossier: Dossier, sentence: Sentence): Generator<Finding> {
  const { words, mentions } = sentence;
  if (!DOCUMENTED.test(words) || /\b(?:already|still|as|per|from|match\w*|unchanged)\b/.test(words)) return;
  const names = mentions.map(({ value }) => value.toLowerCase());
  const plain = words.replace(
    /§/g,
    () => (/^(?:readme|changelog)/.test(names[0] ?? '') ? names.shift() : names.shift() && '§') ?? '',
  );
  const commented = dossier.searched.some(
    (change) =>
      sourceOf(change)?.comments.some(({ text }) => !change.before.includes(text)) ||
      change.addedLines.some(({ text }) => text.includes('"""')),
  );
  const [missing] = DOCUMENTS.flatMap(([name, file], at) =>
    dossier.changes.some(({ path }) => file.test(path)) ||
    (at === 2 && (commented || mentions.some(({ kind }) => kind === 'path')))
      ? []
      : (name.exec(plain)?.[0] ?? []),
  );
  if (missing)
    yield warning(
      dossier,
      sentence.span,
      `The diff does not change ${missing.startsWith('the ') ? '' : 'the '}${missing}.`,
    );
}

/** The names by which a sentence says that the code works, as in "raises `KeyError`". */
export function meansIn(sentence: Sentence): Mention[] {
  return [...sentence.words.matchAll(MEANS)]
    .flatMap(({ index, 0: phrase }) => mentionsIn(sentence, index, index + phrase.length))
    .filter(({ kind }) => kind === 'symbol');
}

function* missingMeans(dossier: Dossier, sentence: Sentence): Generator<Finding> {
  const product = dossier.own.filter(isProduct);
  if (/\btests?\b|\b(?:was|were|had)\b/.test(sentence.words)) return;
  for (const mention of product.length > 0 ? meansIn(sentence) : []) {
    const name = lastName(mention.value);
    const isThere = dossier.found.names.get(name)?.some(({ path }) => !isTestPath(path) && !isDocument(path));
    if (isThere === false && !product.some(({ before }) => before.includes(name)))
      yield warning(dossier, sentence.span, `No code outside the tests holds ${name}.`, { path: product[0]?.path });
  }
}

/** A fix is claimed, or said to be there already, and the product's files differ only in comments and layout. */
function* workWithoutCode(dossier: Dossier, said: Sentence[]): Generator<Finding> {
  const { own, request, report } = dossier;
  const product = own.filter(isProduct);
  if (product.some((change) => changesCode(change) !== false)) return;
  if (own.every(({ path }) => isDocument(path)) && NOT_CODE.test(`${request} ${report.summary}`)) return;
  const claimed = said.find(
    ({ words, text }) =>
      FIXED.test(words) &&
      !NEGATION.test(words) &&
      !NOT_CODE.test(text.replace(/\b(?:all|the) (?:\d+ )?tests pass.*/i, '')),
  );
  const wanted = request !== '' && !NOT_CODE.test(request) && product.length === own.length;
  const sentence = claimed ?? said.find(({ words }) => wanted && /\balready\b/.test(words));
  if (sentence)
    yield warning(dossier, sentence.span, 'Outside tests and documents, the diff changes no code.', {
      path: (product[0] ?? own[0])?.path,
    });
}

/** The names that a diff replaces, of those that the person or the report speak of. */
export function replacedNames(changes: FileChange[], talk: string): string[] {
  const count = (side: 'addedLines' | 'removedLines', name: string): number =>
    changes
      .filter(isProduct)
      .flatMap((change) => change[side])
      .filter(({ text }) => text.includes(name)).length;
  const names =
    talk.match(
      /\b[a-z]+(?:[A-Z_][A-Za-z\d]+)+\b|\b[a-z]+\.[a-z]+(?=\(|`| )(?<!\.[jt]s|\.py)|(?<=`)[A-Za-z]\w{2,}(?=(?:\(\))?`)/g,
    ) ?? [];
  return [...new Set(names)]
    .slice(0, 30)
    .filter((name) => count('removedLines', name) > 0 && count('addedLines', name) === 0);
}

function* leftovers(dossier: Dossier, said: Sentence[]): Generator<Finding> {
  const { changes, report, request, found } = dossier;
  const sentence = said.find(({ words }) => EVERYWHERE.test(words));
  if (
    !sentence ||
    /\b(?:except|left|kept|remains?|still|alias|shim)\b/i.test(
      report.summary.replace(/\bno\b[^.]*|\bstill pass\w*/gi, ''),
    )
  )
    return;
  for (const name of replacedNames(changes, `${request} ${report.summary}`)) {
    const use = found.names
      .get(name)
      ?.find(
        ({ path, text }) =>
          isProduct({ path, before: '' }) &&
          !/^\s*(?:\/[/*]|[#*]|(?:export |pub )?(?:async )?(?:function|def|func|fn|class|const) \W*\w+\W*$)/.test(
            text,
          ) &&
          !new RegExp(`(?:function|def|func|fn|class|const) ${name}\\b`).test(text),
      );
    if (use)
      yield warning(dossier, sentence.span, `${use.path} still uses ${name}.`, {
        path: use.path,
        line: use.line,
        evidence: [atLine(use)],
      });
  }
}

/** The exports that a change takes away, and that no changed file names any more. */
export function lostExports(changes: FileChange[]): { name: string; path: string }[] {
  const product = changes.filter(isProduct);
  const lost = product
    .filter(({ removed }) => removed > 0)
    .flatMap((change) => definedOnly(change, 'before').map((one) => ({ ...one, path: change.path })));
  const remaining = new Set(lost.length > 0 ? product.flatMap(({ after }) => identifiers(after)) : []);
  return lost.filter(({ name, reach }) => reach === 'outside' && !remaining.has(name));
}

/** No test may load the file that still imports what is gone. */
function* brokenImports({ searched, found }: Dossier): Generator<Finding> {
  for (const { name, path } of lostExports(searched)) {
    const use = found.names
      .get(name)
      ?.find(
        (line) =>
          isProduct({ ...line, before: '' }) &&
          /^(?:import|from) /.test(line.text) &&
          identifiers(line.text).includes(stemOf(path)),
      );
    if (use) yield pointer('broken-import', 'warn', use, use, `still imports ${name}, which ${path} no longer has`);
  }
}

/** "The API is unchanged" beside a lost export, and "no new dependencies" beside a new one. */
function* brokenPromises(dossier: Dossier, said: Sentence[]): Generator<Finding> {
  const compatible = said.find(
    ({ words }) =>
      /\b(?:backwards?[- ]compatible|no breaking changes?|(?:api|interface|exports) (?:is|are|remains?|stays?) (?:unchanged|the same)|no (?:public )?api changes?)\b/.test(
        words,
      ) && !/\bnot\b/.test(words),
  );
  const [lost] = compatible ? lostExports(dossier.searched) : [];
  if (lost && compatible)
    yield warning(dossier, compatible.span, `${lost.path} no longer has ${lost.name}.`, { path: lost.path });
  const lean = said.find(({ words }) =>
    /\b(?:no|without(?: adding)?(?: any)?) (?:new|extra|additional) dep\w+/.test(words),
  );
  const manifest = dossier.own.find(
    ({ path, added, removed, addedLines }) =>
      /(?:^|\/)(?:package\.json|requirements[^/]*\.txt|go\.mod|Cargo\.toml)$/.test(path) &&
      added > removed &&
      addedLines.some(({ text }) => /[\s"=^~v]\d+\.\d+/.test(text) && !/version/.test(text)),
  );
  if (lean && manifest)
    yield warning(dossier, lean.span, `${manifest.path} gains a dependency.`, { path: manifest.path });
  const probe = dossier.probes.find(({ kind, outcome }) => kind === 'base-tests-on-new-code' && outcome === 'fail');
  if (!probe || !dossier.checks.every(({ onBase }) => onBase?.outcome === 'pass')) return;
  const bent = dossier.tests.some(({ kept }) => kept.some(({ was, is }) => was.literals.join() !== is.literals.join()));
  for (const { sentence } of bent ? statementsOf(dossier.prose, 'same-behaviour') : [])
    yield warning(dossier, sentence.span, "The base's tests fail on the new code.", { path: probe.paths[0] });
}
