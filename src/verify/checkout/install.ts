import { type GitContext, tryGit } from '../../system/git';

const WORDS = String.raw`(?: (?:[\w@=./:,+[\]-]+|'[^']*'))*`;
const OPTIONS = String.raw`(?: --?[\w=./-]+)*`;
/** Commands that fetch what the manifests list, or make the folder for it. */
const INSTALLER = [
  `(?:(?:npm|pnpm|yarn|bun) (?:ci|i|install)|yarn|composer install|bundle install)${OPTIONS}`,
  String.raw`(?:POETRY_\w+=\w+ )*(?:[\w./]*pip3? install|[\w./]*python3? -m (?:pip install|venv)|uv (?:sync|venv|pip install)|poetry install)${WORDS}`,
  `(?:cargo fetch|go mod download)${OPTIONS}`,
  String.raw`mkdir -p node_modules|echo '\*' > [\w.]+/\.gitignore`,
].join('|');
const STEP = String.raw`(?:${INSTALLER}|\(cd [\w./-]+(?: && (?:${INSTALLER}))+\))`;
const LEADING_INSTALL = new RegExp(`^(${STEP}(?: && ${STEP})*)(?: && |$)`);

const MANIFEST =
  /(^|\/)(package\.json|pyproject\.toml|setup\.(py|cfg)|Cargo\.toml|go\.(mod|sum|work)|Gemfile|composer\.json|\.(npmrc|yarnrc(\.yml)?|pnpmfile\.cjs|python-version|nvmrc|tool-versions)|[^/]*(requirements|constraints)[^/]*\.(txt|in)|[^/]+\.(lockb?|gemspec|prisma))$|(^|\/)(patches|requirements|\.yarn)\//;
const NOT_INSTALLED = ['test', 'tests', '__tests__', 'fixtures', '__fixtures__', 'templates'];
const INSTALL_SCRIPT = /"((pre|post)?install(-cmd)?|(pre|post)?prepare|prepublish)"\s*:\s*"(?<script>(\\.|[^"\\])*)"/g;
const HARMLESS_SCRIPT =
  /^(\s*(npx |pnpm (exec )?|yarn )?(husky( install)?( [\w./]*\.husky)?|lefthook install( -f)?|simple-git-hooks|is-ci|patch-package|(-y )?only-allow \w+|true|exit 0)\s*(&&|\|\||;|$))*$/;
/** A dependency on the project's own files that is copied, not linked. */
const COPIED_DEPENDENCY =
  /"file:|"injected"|inject-?workspace-?packages|^source = \{ (directory|path) =|^type = "(directory|file)"|^\.{1,2}(\/|\[|\s*$)|@ file:|"symlink"\s*:\s*false/im;
const COPIED_PROJECT =
  /--no-editable|--install-links|pip3? install(?: \S+)*?(?<! -[erc]| --editable) '?(\.|\w[\w.-]*\/)/;
const NATIVE_SOURCE = /\.(c|cc|cpp|pyx|rs)$/;

/** Parts a set-up into the package installs that it begins with, and the rest. */
export function splitSetup(setup: string): { install?: string; build?: string } {
  const [whole = '', install] = LEADING_INSTALL.exec(setup) ?? [];
  return { install, build: setup.slice(whole.length) || undefined };
}

/** Whether the packages go into the project's folder, and not to a place that the tool keeps elsewhere. */
export function staysInCheckout(install: string): boolean {
  return !/\b(cargo|go|bundle) |(?<!\/bin\/|\/bin\/python3? -m )\bpip3? install|(?<!IN_PROJECT=true )poetry install/.test(
    install,
  );
}

export function isManifest(path: string): boolean {
  return MANIFEST.test(path);
}

/** Whether what an install leaves may depend on more than the manifests, so that no other tree can use it. */
export async function installReadsSources(
  context: GitContext,
  tree: string,
  files: string[],
  install: string,
): Promise<boolean> {
  const isPython = /\b(pip3?|uv|poetry) /.test(install);
  if (files.includes('binding.gyp') || (isPython && files.some((file) => NATIVE_SOURCE.test(file)))) return true;
  if (install.split(' && ').some((step) => COPIED_PROJECT.test(step))) return true;
  const names = ['package.json', 'composer.json', '.npmrc', 'pnpm-workspace.yaml', 'uv.lock', 'poetry.lock'];
  const paths = [
    ...[...names, '*requirements*.txt', 'requirements/*'].map((name) => `:(glob)**/${name}`),
    ...NOT_INSTALLED.map((folder) => `:(glob,exclude)**/${folder}/**`),
  ];
  const manifests = (
    await tryGit(context, ['grep', '-h', '--no-color', '--no-line-number', '-e', '.', tree, '--', ...paths])
  ).stdout;
  const text = manifests.toString();
  const scripts = [...text.matchAll(INSTALL_SCRIPT)].map(({ groups }) => groups?.script ?? '');
  return COPIED_DEPENDENCY.test(text) || scripts.some((script) => !HARMLESS_SCRIPT.test(script));
}
