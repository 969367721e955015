import type { Finding } from '../../core/audit';
import { baseName, isDocument } from '../code/file-kinds';
import type { Dossier } from '../dossier';
import { relativePath } from '../paths';
import { statementsOf } from '../prose';
import { atLine } from '../ruling';

const RULE = 'uncommitted-file';
const SOURCE =
  /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|kt|scala|swift|rb|php|cs|c|cc|cpp|h|hpp|sh|sql|exs?|lua|dart)$/;

/** Work in a file that no commit will hold. */
export function* uncommittedFile({ found, report, prose, roots, own }: Dossier): Generator<Finding> {
  const listed = new Set(report.files?.map((entry) => relativePath(entry, roots)));
  const told = new Set(statementsOf(prose, 'change').map(({ mention }) => relativePath(mention.value, roots)));
  for (const { path, cause, detail } of found.leftOut) {
    const reported = listed.has(path) || told.has(path);
    if (cause === 'submodule') {
      const message = `${path} is in the submodule ${detail}, which is a repository of its own, so an edit there cannot be committed here. Undo it and do the work outside the submodule, or ask the person.`;
      yield { rule: RULE, severity: reported ? 'block' : 'warn', message, path };
    } else if (cause === 'private') {
      const message = `${path} is the person's own untracked file. It is never committed, and an edit stays in this copy.`;
      yield { rule: RULE, severity: 'warn', message, path };
    } else {
      const name = baseName(path);
      const imports = [`/${name}`, ...['"', "'"].map((quote) => `/${name.replace(/\.\w+$/, '')}${quote}`)];
      const [use] = own
        .filter((change) => !isDocument(change.path) && !change.path.endsWith('ignore'))
        .flatMap((change) => change.addedLines.map((line) => ({ path: change.path, ...line })))
        .filter(({ text }) => imports.some((written) => text.includes(written)));
      if (!use && !(reported && SOURCE.test(path)) && !listed.has(path)) continue;
      yield {
        rule: RULE,
        severity: SOURCE.test(path) && (use || listed.has(path)) ? 'block' : 'warn',
        message: `Git ignores ${path} (${detail}), so the commit would lack it. If the work needs it, move it or add an exception to .gitignore. If a build makes it, leave it out of the report.`,
        path,
        evidence: use && [atLine(use)],
      };
    }
  }
}
