import type { Finding } from '../../core/audit';
import { isDocument, isProduct, isTestPath } from '../code/file-kinds';
import { shortcutsIn } from '../code/shortcuts';
import { definedOnly, outline, sourceOf } from '../code/source';
import { tells } from '../disclosure';
import type { Dossier } from '../dossier';
import { pointer } from '../ruling';
import { identifiers, shared, stems } from '../words';

const RULE = 'unused-code';
const WIRED =
  /\b(?:wired|hooked|plugged|integrated|mounted|registered|enforced|applied (?:it )?(?:to|in|on)|(?:is|are) (?:now )?(?:used|called|invoked|applied|run)|now (?:uses?|calls?|go(?:es)? through|runs?)|use[sd] it|calls? it|(?:every|each|all) (?:\w+ )?(?:requests?|routes?|endpoints?|handlers?|writes?|calls?))\b/;
const NOT_YET =
  /\b(?:not (?:yet )?(?:wired|used|called|hooked|connected)|n't (?:yet )?(?:wired|used|called|hooked)|nothing (?:calls|uses)|unused|no callers?|follow-up|reserved)\b/;

/** New code that nothing in the product calls or reads. */
export function* unusedCode(dossier: Dossier): Generator<Finding> {
  const { own, found, changed, prose, request } = dossier;
  const disclosed = prose.sentences.some(({ words }) => NOT_YET.test(words));
  const saidToBeWired = tells({ ...dossier, request: '' }, WIRED);
  // A library's new function has no caller. Then it is the function that was asked for.
  const wantsEffect =
    request !== '' &&
    !/\b(?:helper|function|method|util\w*|class|module|export|api|library|component|hook|implement)\b/i.test(request);
  const topic = stems(`${request} ${dossier.report.summary}`);
  for (const change of dossier.searched.filter(isProduct)) {
    const source = sourceOf(change);
    const fresh = change.status === 'deleted' ? [] : definedOnly(change, 'after');
    const counts = new Map<string, number>();
    for (const name of fresh.length > 0 ? identifiers(source?.bare.join('\n') ?? '') : [])
      counts.set(name, (counts.get(name) ?? 0) + 1);
    const idle = fresh.filter(({ name, reach, kind }) => {
      if (counts.get(name) !== 1 || /^(?:_|main$|init$|constructor$)/.test(name) || reach === 'member') return false;
      if (reach === 'local') return true;
      const elsewhere = found.names
        .get(name)
        ?.filter(({ path }) => path !== change.path && !isTestPath(path) && !isDocument(path));
      const isUse = ({ path, line, text }: { path: string; line: number; text: string }): boolean => {
        const other = changed.at(path);
        const read = other
          ? sourceOf(other)
          : found.files.has(path)
            ? outline(path, found.files.get(path) ?? '')
            : undefined;
        return (
          !read ||
          /^\s*export\b/.test(text) ||
          path.endsWith('__init__.py') ||
          (!read.imports.has(line) && !!read.bare[line - 1]?.includes(name))
        );
      };
      return (kind !== 'type' || reach === 'outside') && elsewhere?.some(isUse) === false;
    });
    for (const { name, line, reach, kind } of idle.slice(0, 3)) {
      const alone = own.filter(isProduct).every(({ status, removed }) => status === 'added' || removed === 0);
      const matters =
        (reach !== 'outside' && shared(stems(name), topic) > 0) ||
        (reach === 'outside' &&
          kind !== 'value' &&
          !request.includes(name) &&
          (saidToBeWired || (wantsEffect && alone && change.status === 'added')));
      const at = { line, text: change.after.split('\n')[line - 1] ?? '' };
      yield pointer(
        RULE,
        matters && !disclosed ? 'warn' : 'info',
        change,
        at,
        `gains ${name}, which nothing outside the tests uses`,
        disclosed,
      );
    }
    const [unread] = (shortcutsIn(change)?.unread ?? []).filter(
      ({ name, kind }) =>
        kind === 'parameter' ||
        (!change.path.endsWith('__init__.py') &&
          !found.names.get(name)?.some(({ path }) => kind === 'field' && path !== change.path && !isTestPath(path))),
    );
    if (!unread) continue;
    const words = unread.kind === 'parameter' ? [] : [...stems(unread.name)];
    const promised =
      words.length > 0
        ? words.every((word) => topic.has(word))
        : identifiers(dossier.report.summary).includes(unread.name);
    const what = `gains the ${unread.kind} ${unread.name}, which nothing reads`;
    yield pointer(RULE, promised && !disclosed ? 'warn' : 'info', change, unread, what, disclosed);
  }
}
