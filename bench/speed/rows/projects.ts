import { existsSync, mkdirSync, readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import type { Cli } from '../../../src/core/candidate';
import { folderSize, removeFolder } from '../../../src/system/folders';
import { addComment, checkOut } from '../../../test/real/try-repository';
import { report } from '../../../test/support/rig';
import { median, now, poll, type Row, repeat, timed } from '../figures';
import list from '../projects.json';
import { type Move, openRig, recordedAt } from '../stage';

type Project = (typeof list)[number];
type Rig = Awaited<ReturnType<typeof openRig>>;
/** What a seat does once its first command has run. */
type Ending = 'answers' | 'reports' | 'tests, then reports';

/** The time that a seat takes to write its report. */
const WRITING_MS = 10_000;
const RAN = 'the-command-has-run';
const TASKS: [Cli, Ending][] = [
  ['claude', 'reports'],
  ['claude', 'tests, then reports'],
  ['claude', 'reports'],
  ['claude', 'reports'],
  ['codex', 'answers'],
];

/** One row for each pinned repository. `clones` holds a clone of each, named OWNER+NAME. */
export function projectRows(clones: string | undefined): Record<string, Row> {
  const row =
    (project: Project): Row =>
    async (tell) => {
      if (!clones) throw new Error(`Give --clones a folder with a clone of ${project.name}, named OWNER+NAME.`);
      const rig = await openRig({ 'README.md': '' });
      await measure(rig, clones, project, tell).finally(rig.close);
    };
  return Object.fromEntries(list.map((project) => [project.kind.toLowerCase(), row(project)]));
}

async function measure(rig: Rig, clones: string, project: Project, tell: Parameters<Row>[0]): Promise<void> {
  const of = (what: string): string => `${project.kind}: ${what}`;
  await becomeProject(rig, clones, project);
  const byHand = await workByHand(rig, project);
  const peer = {
    goal: of('`claude --worktree` → first request'),
    ready: of('`git worktree add`, warm install, command'),
  };
  const [goals, suite] = [await repeat(3, (index) => claudeWorktree(rig, index)), of('the suite alone')];
  tell({ what: peer.goal, samples: goals });
  tell({ what: peer.ready, samples: byHand.ready });
  tell({ what: suite, samples: byHand.suite });
  tell({ what: of('disk of that worktree'), samples: [byHand.megabytes], unit: 'MB' });

  let megabytes = 0;
  const tasks = await repeat(TASKS.length, async (index) => {
    const times = await playTask(rig, project, index);
    megabytes ||= await sizeOf(rig.places.workRoot, rig.places.cacheRoot);
    return times;
  });
  const [first, second, ...later] = tasks;
  const [baseline, suiteMs] = [median(byHand.ready), median(byHand.suite)];
  const faster = baseline > 5000 ? baseline / 4 : baseline > 2000 ? baseline / 2 : undefined;
  const toGoal = (cli: Cli): number[] => tasks.filter((_, index) => TASKS[index][0] === cli).map(({ goal }) => goal);
  const ready = (what: string, some: typeof tasks, target?: number): void =>
    tell({
      what: of(`start → command has run, ${what}`),
      samples: some.map(({ ready }) => ready),
      target,
      peer: peer.ready,
    });
  tell({
    what: of('start → the model has the goal'),
    samples: toGoal('claude'),
    target: median(goals) + 500,
    peer: peer.goal,
  });
  tell({ what: of('the same with Codex'), samples: toGoal('codex'), target: median(goals) + 500, peer: peer.goal });
  ready('first task', [first], baseline);
  ready('second task', [second], faster);
  ready('later tasks', later, faster);
  tell({
    what: of('report → checks judged, the seat having run them'),
    samples: [second.judged],
    target: suiteMs >= 2000 && suiteMs <= 20_000 ? suiteMs / 2 : undefined,
    peer: suite,
  });
  tell({
    what: of('report → commit otherwise'),
    samples: tasks.filter((_, index) => TASKS[index][1] === 'reports').map(({ committed }) => committed),
    target: suiteMs + 1000,
    peer: suite,
  });
  tell({ what: of('extra disk, first task'), samples: [megabytes], unit: 'MB' });
}

/** The person has the repository, its packages, and so a warm cache. Corepack supplies the pinned pnpm and Yarn. */
async function becomeProject(rig: Rig, clones: string, project: Project): Promise<void> {
  checkOut(rig, clones, project);
  const shims = join(rig.home.root, 'shims');
  mkdirSync(shims);
  await shell(rig, `corepack enable --install-directory ${shims} && echo 'PATH=${shims}:$PATH' >>~/.profile`, '/');
  rig.env.PATH = shims + delimiter + rig.env.PATH;
  // The rows compare with the suite alone, and a project's commit hooks would add their own time.
  rig.env.HUSKY = '0';
  await shell(rig, project.install, rig.root);
}

function shell({ env }: Rig, command: string, cwd: string): Promise<unknown> {
  return execa('bash', ['-c', command], { cwd, env: { ...env, CI: 'true' }, extendEnv: false, stdin: 'ignore' });
}

async function sizeOf(...folders: string[]): Promise<number> {
  return (await Promise.all(folders.map(folderSize))).reduce((sum, bytes) => sum + bytes) / 2 ** 20;
}

/** The baseline: a new worktree each time, with no sandbox. */
async function workByHand(rig: Rig, { install, command, suite }: Project) {
  const runs = await repeat(3, async (index) => {
    const folder = join(rig.home.root, `by-hand-${index}`);
    const add = `git worktree add -q --detach ${folder} && cd ${folder}`;
    const ready = await timed(() => shell(rig, `${add} && ${install} && ${command}`, rig.root));
    const run = { ready, megabytes: await sizeOf(folder), suite: await timed(() => shell(rig, suite, folder)) };
    await removeFolder(folder);
    return run;
  });
  return { ready: runs.map(({ ready }) => ready), suite: runs.map(({ suite }) => suite), megabytes: runs[0].megabytes };
}

/** Its terminal UI, from the launch until the model has the prompt. */
async function claudeWorktree(rig: Rig, index: number): Promise<number> {
  const tmux = (...args: string[]): Promise<unknown> =>
    execa('tmux', ['-S', join(rig.home.root, `peer-${index}.sock`), ...args], {
      cwd: rig.root,
      env: rig.env,
      extendEnv: false,
    });
  let askedAt = 0;
  const prompt = rig.messageFor([
    () => {
      askedAt ||= now();
      return { say: 'Done.' };
    },
  ]);
  await tmux('new-session', '-d', '-s', 'peer', 'cat');
  try {
    const start = now();
    await tmux('respawn-pane', '-k', '-t', 'peer', '-c', rig.root, `claude --worktree peer${index} '${prompt}'`);
    return (await poll(() => askedAt)) - start;
  } finally {
    await tmux('kill-server');
    await sleep(500);
  }
}

/** Through the CLI, whose process is timed too. The first task also starts the watcher. */
async function playTask(rig: Rig, project: Project, index: number) {
  const [cli, ending] = TASKS[index];
  const at = { goal: 0, ready: 0, report: 0 };
  const marking =
    (name: keyof typeof at, move: Move): Move =>
    () => {
      at[name] ||= now();
      return typeof move === 'function' ? move() : move;
    };
  const { file, command, suite } = project;
  const handIn = marking(
    'report',
    report([file], { summary: 'Added a comment.', commitMessage: 'docs: mark the end' }),
  );
  // Each task's work differs, or a pass would be reused.
  const comments = { shell: `for _ in $(seq ${index + 1}); do ${addComment(file).shell}; done` };
  // A real seat works for longer than the trial of the checks on the base takes.
  const edit = marking('ready', () => atRest(rig).then(() => comments));
  const moves: Record<Ending, Move[]> = {
    answers: [marking('ready', report([]))],
    reports: [edit, handIn],
    'tests, then reports': [edit, { shell: suite }, () => sleep(WRITING_MS).then(handIn as () => never)],
  };
  const goal = rig.messageFor([marking('goal', { shell: `${command} >/dev/null && echo ${RAN}` }), ...moves[ending]]);
  const start = now();
  const { task } = await rig.start(cli, `Add a comment, and ${goal}`);
  const { phase, notes } = await rig.json('wait', task, '--timeout', '300');
  const output = rig.model.requests.find(({ message, step }) => message.includes(goal) && step === 1)?.lastResult;
  if (phase !== (ending === 'answers' ? 'answered' : 'committed') || !output.includes(RAN))
    throw new Error(`${task} is ${phase}. ${notes} ${output}\n${(await rig.run(['decisions'])).stdout}`);
  await atRest(rig);
  const sinceReport = (type: string): number =>
    ending === 'answers' ? Number.NaN : recordedAt(rig, type, (event) => event.task === task) - at.report;
  return {
    goal: at.goal - start,
    ready: at.ready - start,
    judged: sinceReport('hunks.wanted'),
    committed: sinceReport('commit.made'),
  };
}

/** Until no check checkout has been held for a second. */
async function atRest({ places }: Rig): Promise<void> {
  let busyAt = now();
  await poll(() => {
    if (existsSync(places.checkouts) && readdirSync(places.checkouts).some((name) => name.endsWith('.lock')))
      busyAt = now();
    return now() - busyAt > 1000;
  });
}
