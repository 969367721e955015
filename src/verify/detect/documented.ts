import { parseDocument } from 'yaml';
import * as z from 'zod';
import { agentFiles } from '../../core/agent-files';
import { chain, type Folder, present, readText, within } from './folder';

/** A test command that the project's CI or its instructions for agents name. */
export interface Documented {
  /** Where it runs: empty, or with a final slash. */
  path: string;
  program: string;
  command: string;
}

const directory = { 'working-directory': z.string().optional() };
const defaults = z.object({ run: z.object(directory).optional() }).optional();
const step = z.object({ run: z.string().optional(), ...directory }).catch({});
const job = z.object({ defaults, steps: z.array(step) }).catch({ steps: [] });
const workflowSchema = z.object({ defaults, jobs: z.record(z.string(), job) });
const gitlabSchema = z.record(z.string(), z.object({ script: z.array(z.string().catch('')) }).catch({ script: [] }));

const INSTRUCTIONS = [...agentFiles.rules, '.github/copilot-instructions.md', 'CONTRIBUTING.md'];
/** No variable, pipe, redirection or placeholder: such a command needs more than its own line. */
const PLAIN = /^[\w ./:=@,+-]+$/;
const PROGRAM =
  /^(npm|npx|pnpm|yarn|bun|node|deno|python3?|pytest|tox|nox|uv|poetry|hatch|pdm|cargo|go|make|just|task|meson|bazel|mvn|gradle|dotnet|bundle|rake|composer|mix|swift|dart|flutter|zig|sbt|stack|cabal|(\.\/|bin\/|scripts?\/|vendor\/bin\/)\S+)$/;
const TESTS = /(?<![a-z])(tests?|spec|vitest|jest|mocha|ava|pytest|unittest|tox|rspec|phpunit|nextest)(?![a-z])/;
const BUILDS = /^\S+( run)? (build|compile)$/;
const UNFIT = [
  // These install, publish, rewrite files or never end.
  /\b(install|add|sync|publish|deploy|release|upload|watch|update|fix)\b|\s-u\b/,
  // These run something other than the suite, or only a part of it.
  /\b(bench\w*|perf|fuzz|lint|e2e|types?)\b|\btest[:-](?!ci|all|unit|cov|run)|\s(-[etk]|--(grep|filter|no-run))\b/,
  /::|\s.*(\.(test|spec)\.|test_\w+\.py|path\/to)/,
  // Outside the project's environment these may test an installed copy of the package.
  /^(pytest|python3? -m (pytest|unittest))\b/,
];

export async function documentedTests(folder: Folder): Promise<Documented[]> {
  const workflows = [...folder.files].filter((file) => /^\.github\/workflows\/[^/]+\.ya?ml$/.test(file));
  const read = (names: string[]): Promise<string[]> => Promise.all(names.map((name) => readText(folder, name)));
  const [github, [gitlab = ''], instructions] = await Promise.all([
    read(workflows.filter((name) => !/release|publish|deploy|nightly|docs/i.test(name))),
    read(['.gitlab-ci.yml']),
    read(present(folder, INSTRUCTIONS)),
  ]);
  const gitlabJobs = Object.values(gitlabSchema.safeParse(readYaml(gitlab)).data ?? {});
  const jobs = [
    ...github.flatMap(githubJobs),
    ...gitlabJobs.map(({ script }) => script.map((run) => ({ run, path: '' }))),
    ...instructions.flatMap(codeLines).map((run) => [{ run, path: folder.path }]),
  ];
  return jobs.flatMap(testsOfJob);
}

interface Step {
  run: string;
  path: string;
}

/** A broken file names nothing here. Its own tool will say what is wrong with it. */
function readYaml(text: string): unknown {
  const document = parseDocument(text);
  return document.errors.length > 0 ? undefined : document.toJS({ maxAliasCount: -1 });
}

function githubJobs(text: string): Step[][] {
  const workflow = workflowSchema.safeParse(readYaml(text)).data;
  return Object.values(workflow?.jobs ?? {}).map(({ defaults: ofJob, steps }) =>
    steps.map((each) => {
      const place = [each, ofJob?.run, workflow?.defaults?.run].find((level) => level?.['working-directory']);
      return { run: each.run ?? '', path: `${place?.['working-directory'] ?? '.'}/`.replace(/^\.\/+|(?<=\/)\/$/g, '') };
    }),
  );
}

/** The lines of a Markdown file's code blocks and code spans. */
function codeLines(markdown: string): string[] {
  return [...markdown.matchAll(/```.*\n([\s\S]*?)```|`([^`\n]+)`/g)].flatMap(([, block, span]) =>
    (block ?? span ?? '').split('\n').map((line) => line.replace(/^\s*\$ /, '')),
  );
}

/** Each test command, after the builds that come before it in its job. */
function testsOfJob(steps: Step[]): Documented[] {
  const found: Documented[] = [];
  const builds: Step[] = [];
  for (const { run, path: start } of steps) {
    let path = start;
    for (const command of run.split(/\n|&&/).map((line) => line.replace(/\s#.*/, '').trim())) {
      const [program = '', argument = ''] = command.split(' ');
      if (program === 'cd') path += `${argument.replace(/^\.\/|\/$/g, '')}/`;
      if (!PLAIN.test(command) || !PROGRAM.test(program) || UNFIT.some((sign) => sign.test(command))) continue;
      if (BUILDS.test(command)) builds.push({ run: command, path });
      if (!TESTS.test(command)) continue;
      const needed = builds.filter((build) => build.path === path).map((build) => build.run);
      found.push({ path, program, command: within({ path }, chain(...needed, command) ?? command) });
    }
  }
  return found;
}
