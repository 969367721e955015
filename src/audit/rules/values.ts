import type { FileChange, Finding } from '../../core/audit';
import { without } from '../code/assertions';
import { isProduct } from '../code/file-kinds';
import { sourceOf } from '../code/source';
import type { Dossier } from '../dossier';
import { KEEPS_BEHAVIOUR } from '../prose/absences';
import { NEGATION } from '../prose/verbs';
import { pointer } from '../ruling';
import { shared, stems } from '../words';

const RULE = 'value-unexplained';
const TELLING = /^(?:[<>]=|[\d.]{2,}|[3-9])$/;
/** A figure that a request sets, as in "at 60 characters". */
const LIMIT = /\b(?:at|to|of|than|after|every|under|within|most|least) (\d\d+)(?= ?[a-z%])/gi;
/** A longer request holds logs and background, whose figures ask for nothing. */
const LONGEST_REQUEST = 500;

/** Holds the values in the code against those that the person and the report speak of. */
export function* values(dossier: Dossier): Generator<Finding> {
  const { own, request, report, prose } = dossier;
  const product = dossier.searched.filter(isProduct);
  const talk = `${request}\n${report.summary}`;
  const denials = prose.sentences.filter(({ words }) => NEGATION.test(words)).map(({ text }) => text);
  const held = (side: 'before' | 'after'): Set<string> =>
    new Set(product.flatMap((change) => sourceOf(change, side)?.terms ?? []).map(({ text }) => text));
  const [then, now] = [held('before'), held('after')];

  if (KEEPS_BEHAVIOUR.test(talk.toLowerCase().replaceAll('no regressions', ''))) {
    for (const change of product.filter(({ status }) => status === 'modified')) {
      const term = sourceOf(change)?.terms.find(({ text }) => TELLING.test(text) && !then.has(text));
      if (term && !talk.includes(term.text))
        yield pointer(RULE, 'warn', change, term, `gains ${term.text}, though its behaviour is to stay the same`);
    }
  }

  for (const change of product) {
    for (const { name, was, is } of changedConstants(change)) {
      const isAbout = (text: string): boolean => shared(stems(name), stems(text)) > 0;
      if (talk.includes(was.text) || (isAbout(talk) && !denials.some(isAbout))) continue;
      if (!isAbout(talk) && talk.includes(is.text)) continue;
      yield pointer(RULE, 'warn', change, is, `has ${is.text} in ${name} in place of ${was.text}`, false);
    }
  }

  const [first] = product;
  const gainsFigure = [...now].some((text) => /\d/.test(text) && !/^[01]$/.test(text) && !then.has(text));
  const isAboutRequest = (text: string): boolean => shared(stems(text), stems(request)) > 0;
  if (!first || gainsFigure || request.length > LONGEST_REQUEST || denials.some(isAboutRequest)) return;
  for (const [, figure = ''] of request.matchAll(LIMIT)) {
    if (own.some(({ before, after }) => before.includes(figure) || after.includes(figure))) continue;
    const message = `You asked for ${figure}, and no changed file holds that figure. The report does not say so.`;
    yield { rule: RULE, severity: 'warn', message, path: first.path, disclosed: false };
  }
}

/** The values at the top of a file in which one literal took the place of another. */
function changedConstants(change: FileChange) {
  const constants = (side: 'before' | 'after') => {
    const { definitions = [], terms = [] } = sourceOf(change, side) ?? {};
    const touched = (side === 'before' ? change.removedLines : change.addedLines).map(({ line }) => line);
    return definitions
      .filter(({ kind, reach }) => kind === 'value' && /outside|file/.test(reach))
      .filter(({ line, end }) => touched.some((at) => at >= line && at <= end))
      .map(({ name, line, end }) => ({ name, terms: terms.filter((term) => term.line >= line && term.line <= end) }));
  };
  const now = constants('after');
  return constants('before').flatMap(({ name, terms }) => {
    const newer = now.find((one) => one.name === name)?.terms ?? [];
    const [[was, more], [is]] = [without(terms, newer), without(newer, terms)];
    // A long string is a message or a prompt, and not a setting.
    return was && is && !more && terms.length === newer.length && was.text.length < 30 ? { name, was, is } : [];
  });
}
