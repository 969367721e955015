import { join } from 'node:path';
import type { Confinement } from '../core/confinement';
import { STORE_NAMES } from '../core/grant';
import type { Obstacle } from '../core/verification';
import { readIfPresent } from '../system/configuration';
import { complainsOf, homeOf, lackedStore } from './credentials';
import type { RepoContext } from './repo-context';

const IS_MISSING =
  /not (set|defined|found|provided)|missing|unset|undefined|unbound|required|must be|is empty|KeyError|replace env/i;
/** A single word, such as EDITOR, is too often only a word. */
const VARIABLE = /\b[A-Z][A-Z\d]*(_[A-Z\d]+)+\b/g;
/** To a stranger, a registry says that a private package does not exist. */
const REGISTRY_REFUSED = /\b(E|ERR_PNPM_FETCH_)40[34]\b|YN0041|\b401 Unauthorized/;
const REGISTRY_FILES = ['.npmrc', '.yarnrc.yml', 'bunfig.toml'];

/** The variable or the credentials that this line complains of, if the person has them and the command did not. */
export function lackedSecret(repo: RepoContext, line: string, confinement: Confinement): Obstacle | undefined {
  const isRefused = REGISTRY_REFUSED.test(line) || complainsOf('registries', line);
  const named = [...(IS_MISSING.test(line) ? [line] : []), ...(isRefused ? registrySettings(repo) : [])];
  const name = named
    .flatMap((text) => text.match(VARIABLE) ?? [])
    .find((each) => confinement.hiddenVariables?.includes(each));
  if (name) {
    const message = `It needs the variable ${name}, which is not passed on unless you allow it.`;
    return { kind: 'denied', message, grant: { kind: 'variable', name } };
  }
  const store = confinement.mode === 'sandbox' && lackedStore(repo, line, confinement.hidden);
  if (!store) return undefined;
  const message = `The sandbox hides your ${STORE_NAMES[store]}.`;
  return { kind: 'denied', message, grant: { kind: 'credentials', store } };
}

/** npm sends an unset `${TOKEN}` as it stands, and its error does not name the variable. */
function registrySettings(repo: RepoContext): string[] {
  const files = [repo.repository.root, homeOf(repo)].flatMap((folder) =>
    REGISTRY_FILES.map((name) => join(folder, name)),
  );
  return files.flatMap((file) => readIfPresent(file)?.match(/\$\{?\w+/g) ?? []);
}
