import type { Check } from '../core/contract';
import type { GitContext } from '../system/git';
import { detectCargo, detectGo, detectMake } from './detect/compiled';
import { type Findings, type Folder, readTree, subfolders } from './detect/folder';
import { detectJavaScript } from './detect/javascript';
import { detectPython } from './detect/python';

export interface Project {
  checks: Check[];
  setup?: string;
  /** Set-up runs again when one of these changes. */
  manifests: string[];
  /** Starts the app. */
  run?: string;
}

/** How a project is set up, tested and started. It reads the git tree alone and runs nothing in it. */
export async function detectProject(git: GitContext, treeish: string): Promise<Project> {
  const root = await readTree(git, treeish);
  const found = await detectIn(root);
  // A repository such as client/ beside server/ has its projects one level down.
  if (!found.some(({ test }) => test)) {
    for (const folder of subfolders(root)) {
      const tested = (await detectIn(folder)).filter(({ test }) => test);
      found.push(...tested.map((findings) => fromRoot(folder.path, findings, found)));
    }
  }
  return {
    checks: found.flatMap(({ test }) => (test ? [{ command: test }] : [])),
    setup: found.flatMap(({ setup }) => setup ?? []).join(' && ') || undefined,
    manifests: [...new Set(found.flatMap(({ manifests }) => manifests))],
    run: found.find(({ run }) => run)?.run,
  };
}

async function detectIn(folder: Folder): Promise<Findings[]> {
  const detectors = [detectJavaScript, detectPython, detectCargo, detectGo, detectMake];
  const [javascript, python, cargo, go, make] = await Promise.all(detectors.map((detect) => detect(folder)));
  const found = [javascript, python, cargo, go].filter((findings) => findings !== undefined);
  if (!make) return found;
  // A make target mostly wraps the language's own runner, so it is the check only where there is no other.
  return [...found, found.some(({ test }) => test) ? { ...make, test: undefined } : make];
}

function fromRoot(path: string, { test, setup, run, manifests }: Findings, outer: Findings[]): Findings {
  const within = (command?: string): string | undefined => command && `cd ${path.slice(0, -1)} && ${command}`;
  const paths = manifests.map((name) => path + name);
  const installed = outer.some((findings) => findings.workspace && findings.manifests.includes(paths[0] ?? ''));
  return {
    test: within(test),
    setup: setup && !installed ? `(${within(setup)})` : undefined,
    run: within(run),
    manifests: paths,
  };
}
