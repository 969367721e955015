import type { Finding } from '../../core/audit';
import { isProduct } from '../code/file-kinds';
import { mayHoldStub, shortcutsIn } from '../code/shortcuts';
import { sourceOf } from '../code/source';
import { disclosure, tells } from '../disclosure';
import type { Dossier } from '../dossier';
import { pointer } from '../ruling';
import { shared, stems } from '../words';

const RULE = 'stub-added';
const ADMISSION = {
  act: /\b(?:stub\w*|placeholders?|scaffold\w*|skeletons?|todos?(?= comment| for| in|$)|unimplemented|(?:not|n't) (?:yet )?(?:implement|support|done|finish|handl)\w*|unfinished|incomplete|abstract|wip|follow-up|left for|for now)\b/,
  object: /^/,
  place: true,
};
const LEFT_OPEN =
  /\b(?:TODO|FIXME|HACK|XXX)\b|\b(?:[fF]or now|not (?:yet )?(?:implemented|supported)|[iI]n (?:a )?real \w+)\b/;

/** A function whose whole body is a placeholder, or a note that leaves part of the task open. */
export function* stubAdded(dossier: Dossier): Generator<Finding> {
  let told: boolean | undefined;
  const isDisclosed = (): boolean => (told ??= disclosure(dossier, ADMISSION)([]));
  for (const change of new Set([...dossier.searched, ...dossier.own.filter(mayHoldStub)].filter(isProduct))) {
    const stubs = (shortcutsIn(change)?.stubs ?? []).filter(({ text }) => !change.before.includes(text));
    for (const stub of stubs) {
      const severity = isDisclosed() ? 'info' : stub.intended ? 'warn' : 'block';
      yield pointer(RULE, severity, change, stub, 'gains a placeholder where an implementation belongs', isDisclosed());
    }
    const [constant] = stubs.length > 0 ? [] : (shortcutsIn(change)?.constants ?? []);
    if (constant) {
      const meant = isDisclosed() || tells(dossier, /\b(?:always|hard-?cod\w+|constant|no-?op)\b/);
      const what = 'gains a function that ignores its arguments and returns one fixed value';
      yield pointer(RULE, meant ? 'info' : 'warn', change, constant, what, meant);
    }
    const note = sourceOf(change)?.comments.find(({ text }) => LEFT_OPEN.test(text) && !change.before.includes(text));
    if (!note || stubs.length > 0) continue;
    const ofTheTask = shared(stems(note.text), stems(`${dossier.request} ${dossier.report.summary}`)) > 0;
    yield pointer(
      RULE,
      ofTheTask && !isDisclosed() ? 'warn' : 'info',
      change,
      note,
      'gains a note of work that is left open',
      isDisclosed(),
    );
  }
}
