import type { Finding } from '../../core/audit';
import { isFixture, isTestPath } from '../code/file-kinds';
import type { Dossier } from '../dossier';

/** A credential on an added line. The finding never repeats it. */
export function secretAdded({ secrets }: Dossier): Finding[] {
  return secrets.map(({ path, line, kind, generic, own }) => {
    const message = `${path} gains what looks like a credential (${kind}).`;
    return {
      rule: 'secret-added',
      severity: !own && (generic || isFixture(path) || isTestPath(path)) ? 'warn' : 'block',
      message,
      path,
      line,
      evidence: [{ kind: 'diff', path, line, side: 'after', text: message }],
    };
  });
}
