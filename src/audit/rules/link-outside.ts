import { posix } from 'node:path';
import type { Finding } from '../../core/audit';
import type { Dossier } from '../dossier';

/** What lies behind a link that leaves the repository is in no clone, whatever the checks found here. */
export function* linkOutside({ changes, roots }: Dossier): Generator<Finding> {
  for (const { path, target, status } of changes) {
    if (!target || target === '/dev/null' || status === 'renamed') continue;
    const reached = posix.isAbsolute(target) ? posix.normalize(target) : posix.join(posix.dirname(path), target);
    if (!/^(\/|\.\.(\/|$))/.test(reached)) continue;
    const own = roots.some((root) => `${reached}/`.startsWith(`${root}/`));
    const where = own ? 'which names this checkout by its full path' : 'outside the repository';
    const message = `${path} is a link to ${target}, ${where}. Another clone will not have that.`;
    yield { rule: 'link-outside', severity: own ? 'block' : 'warn', message, path };
  }
}
