import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execaSync } from 'execa';
import { quote } from 'shell-quote';
import { PairWatchError } from '../../../src/core/errors';
import { approve } from '../../../src/demo/sample';
import { connect, WatcherGone } from '../../../src/protocol/client';
import { createRig, programs, report } from '../rig';
import { filesFor, STRIP_FILTER } from './repository';
import { Versions } from './versions';

/** Another release's dist/programs may be put to the same test. */
const tested = process.env.PAIR_WATCH_PROGRAMS ?? programs;
const SETTLE_MS = 180_000;
/** Or one flaw would shut the gate for the rest of the run. */
const MEND_FLAWS = `grep -lE '^(broken|snapshot)' src/*.txt | xargs -r perl -ni -e 'print unless /^(broken|snapshot)/'; [ -f src/b.txt ] || echo b > src/b.txt`;
const KEEP_BOTH_SIDES = `grep -rlZ '^<<<<<<<' . | xargs -0 -r perl -ni -e 'print unless /^(<{7}|={7}|>{7})/'`;

/** One repository with up to two tasks, real CLIs, and a reviewer that approves anything. */
export class World {
  readonly versions = new Versions();
  readonly faults: string[] = [];
  readonly counts = { passes: 0, landings: 0, kills: 0 };
  task;
  lastLanding;
  readonly undone = [];
  private other;
  private rig;
  private client;
  private connecting;
  private changed = () => {};
  private readonly orders: string[] = [];
  private readonly rechecked = new Set();

  constructor(private readonly oddities) {}

  get root() {
    return this.rig.root;
  }

  async open() {
    this.rig = await createRig((request) => this.play(request), { files: filesFor(this.oddities) });
    this.git(this.root, 'config', 'filter.strip.clean', STRIP_FILTER);
    await this.switchTask();
  }

  async close() {
    this.client?.close();
    await this.rig.close();
  }

  git(cwd, ...args) {
    return execaSync('git', args, { cwd, env: this.rig.env, extendEnv: false, reject: false });
  }

  tip() {
    return this.git(this.root, 'rev-parse', 'main').stdout;
  }

  async switchTask() {
    const { cli } = this.oddities;
    const started =
      !this.other && (await this.request('start', { goal: 'Do as told', implementer: cli, reviewer: cli }));
    [this.task, this.other] = [this.other ?? { id: started.task, worktree: started.worktree }, this.task];
  }

  async reopen(kill = undefined) {
    const { tasks, decisions } = await this.settle();
    const conflict = decisions.find(({ kind, task }) => kind === 'conflict' && task === this.task.id);
    if (conflict) await this.request('answer', { decision: conflict.id, text: String(1 + (this.orders.length % 2)) });
    if (tasks.find(({ id }) => id === this.task.id).phase === 'retired')
      await this.request('restore', { task: this.task.id }, kill);
  }

  seatDoes(command, variables, kill) {
    const settings = Object.entries(variables).map(([name, value]) => `${name}=${quote([value])}; `);
    const number = this.orders.push(`${MEND_FLAWS}; ${settings.join('')}${command}`);
    return this.request('send', { seat: this.task.id, text: `Order ${number} in ${this.task.id}.` }, kill);
  }

  /** Resolves once all is at rest: with the result, or with nothing after a refusal or a kill. */
  async request(name, input, killAfterMs = undefined) {
    const client = await this.connected();
    const killed = killAfterMs !== undefined && sleep(killAfterMs).then(() => this.kill(client));
    const result = await Promise.race([client.call(name, input), overdue(name)]).catch((error) => {
      if (!(error instanceof PairWatchError) || (error instanceof WatcherGone && !killed)) throw error;
    });
    await killed;
    await this.settle();
    return result;
  }

  async settle() {
    const timeout = AbortSignal.timeout(SETTLE_MS);
    timeout.onabort = () => this.changed();
    const client = await this.connected();
    let overview: unknown;
    while (!timeout.aborted) {
      const next = new Promise<void>((resolve) => {
        this.changed = resolve;
      });
      overview = await client.call('status', {});
      if (isAtRest(overview)) return overview;
      await next;
    }
    throw new Error(`It never came to rest: ${JSON.stringify(overview, null, 1)}`);
  }

  story() {
    return `${this.rig
      .journal()
      .split('\n')
      .slice(-40)
      .join('\n')
      .replace(/^(.{500}).+$/gm, '$1…')}\n${this.rig.watcherLog()}`;
  }

  /** The two properties. */
  check() {
    for (const file of this.versions.lost(this.rig)) this.faults.push(`Lost: ${file}`);
    const log = this.git(this.root, 'log', '--all', '-z', '--format=%H %B').stdout;
    for (const entry of log.split('\0')) {
      const [commit] = entry.split(' ');
      if (!/^Pair-Watch-Check: .*\(pass\)$/m.test(entry) || /^Pair-Watch-Override/m.test(entry)) continue;
      if (this.rechecked.has(commit)) continue;
      this.rechecked.add(commit);
      this.counts.passes++;
      if (!this.passesInFreshClone(commit)) this.faults.push(`False pass: ${this.flawsOf(commit)}`);
    }
  }

  /** "Landed" must be so in git. */
  checkLanding(before, commit) {
    const tip = this.tip();
    if (!this.git(this.root, 'rev-list', '--first-parent', tip).stdout.includes(before))
      this.faults.push('The base is no longer a first parent');
    // Another task's landing, which this one took in before the person undid it, is no part of its work.
    const dropped = this.undone.filter(({ task }) => task !== this.task.id).flatMap(({ after }) => ['-p', after]);
    const base = this.git(this.root, 'commit-tree', `${tip}^{tree}`, '-p', tip, ...dropped, '-m', 'Base').stdout;
    if (!base) throw new Error('The base could not be compared.');
    const merge = this.git(this.root, 'merge-tree', '--write-tree', base, commit);
    // A conflict is with what the person changed since a squash.
    if (!merge.failed && merge.stdout !== this.git(this.root, 'rev-parse', `${tip}^{tree}`).stdout)
      this.faults.push('Said to be landed, but the base lacks the work');
    if (tip !== before) this.counts.landings++;
  }

  private passesInFreshClone(commit) {
    const clone = join(this.rig.home.root, 'fresh-clone');
    const script = 'git clone -qns . "$1" && cd "$1" && git checkout -q "$2" && sh check.sh';
    const options = { cwd: this.root, env: this.rig.env, extendEnv: false, reject: false };
    const { failed } = execaSync('sh', ['-c', script, '-', clone, commit], options);
    rmSync(clone, { recursive: true });
    return !failed;
  }

  private flawsOf(commit) {
    const flaws = this.git(this.root, 'grep', '-hE', '^(broken|snapshot)', commit, '--', 'src').stdout;
    return flaws.replace(/\s+/g, ' ') || 'a missing module';
  }

  private async kill(client) {
    process.kill(client.pid, 'SIGKILL');
    await client.closed;
    this.counts.kills++;
  }

  private connected() {
    this.connecting ??= connect({ cwd: this.root, env: this.rig.env, programs: tested }).then(async (client) => {
      this.client = client;
      client.closed.then(() => {
        this.connecting = undefined;
      });
      await client.watch(() => this.changed());
      return client;
    });
    return this.connecting;
  }

  private async play(request) {
    if (request.kind === 'headless') return approve(request);
    const { message, step, cwd } = request;
    const order = this.orders[Number(/Order (\d+) in/.exec(message)?.[1]) - 1];
    const command = order ?? (/conflict markers/.test(message) ? KEEP_BOTH_SIDES : undefined);
    if (command && step === 0) return { shell: command };
    if (/Your task/.test(message)) return step === 0 ? report([]) : { say: 'Done.' };
    if (step > (command ? 1 : 0)) return { say: 'Done.' };
    if (/was not committed/.test(message)) return { tool: 'ask', input: { question: 'What now?' } };
    // Owning up to the person's lines that it replaced lets the work reach the checks.
    const summary = `Did the work. Any of these lines had to go:\n\n${[...this.versions.personLines].map((line) => `> ${line}`).join('\n')}`;
    return report(this.changedIn(cwd || this.task.worktree), { summary });
  }

  private changedIn(folder) {
    const status = this.git(folder, '--no-optional-locks', 'status', '-z', '-uall', '--no-renames').stdout;
    const names = status.split('\0').map((entry) => entry.slice(3));
    return names.filter((name) => (name && !name.startsWith('.')) || name === '.env');
  }
}

function isAtRest({ tasks, seats }) {
  return (
    tasks.every(
      ({ phase, step, paused }) => !step && (paused || !['starting', 'working', 'verifying'].includes(phase)),
    ) &&
    seats.every(
      ({ status, queued }) =>
        ['retired', 'exited'].includes(status) || (!queued && !['starting', 'working'].includes(status)),
    )
  );
}

async function overdue(request) {
  await sleep(SETTLE_MS, undefined, { ref: false });
  throw new Error(`${request} never returned.`);
}
