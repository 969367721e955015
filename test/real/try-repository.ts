import { readFileSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { extname, join } from 'node:path';
import { execaSync } from 'execa';
import { quote } from 'shell-quote';
import which from 'which';
import * as z from 'zod';
import { approve } from '../../src/demo/sample';
import { createRig, type Rig, report } from '../support/rig';
import { eventsOf } from '../support/tasks';

export const entrySchema = z.strictObject({
  name: z.string().regex(/^[\w.-]+\/[\w.-]+$/),
  commit: z.string().regex(/^[0-9a-f]{7,40}$/),
  /** The source file that gets a comment. */
  file: z.string(),
  /** The right check: a regular expression that the output of the project's own suite matches. */
  output: z.string(),
  /** What the person says, if they are asked. */
  answer: z.string().optional(),
});
type Entry = z.infer<typeof entrySchema>;

/** All that is taken from the machine: where toolchains are, and how to reach the registries. */
const PASSED_ON =
  /^(RUSTUP_HOME|PYENV_ROOT|SSL_CERT_FILE|NODE_EXTRA_CA_CERTS|COREPACK_(NPM_REGISTRY|INTEGRITY_KEYS)|PIP_INDEX_URL)$/;
const WAIT_SECONDS = '1200';

function commentFor(file: string) {
  const words = 'The end of this file.';
  if (['.py', '.rb', '.sh'].includes(extname(file))) return `# ${words}`;
  return ['.c', '.h'].includes(extname(file)) ? `/* ${words} */` : `// ${words}`;
}

export const addComment = (file: string) => ({ shell: `echo ${quote([commentFor(file)])} >> ${quote([file])}` });

/** Puts the pinned repository in the place of the rig's own. */
export function checkOut(rig: Rig, clones: string, { name, commit }: Pick<Entry, 'name' | 'commit'>) {
  const passedOn = Object.entries(process.env).filter(([variable]) => PASSED_ON.test(variable));
  Object.assign(rig.env, { RUSTUP_HOME: join(homedir(), '.rustup') }, Object.fromEntries(passedOn));
  rmSync(rig.root, { recursive: true });
  const clone = ['clone', '-q', '--no-checkout', join(clones, name.replace('/', '+')), rig.root];
  execaSync('git', clone, { env: rig.env, extendEnv: false });
  rig.git('checkout', '-q', '--no-track', '-B', 'pinned', commit);
}

export async function tryRepository(clones: string, entry: Entry, cli: string) {
  const { file } = entry;
  // Played in order whatever is said meanwhile, as a notice may come before the work is done.
  const steps = [
    addComment(file),
    report([file], { summary: `Added a comment to \`${file}\`.`, commitMessage: 'docs: mark the end of a file' }),
  ];
  const play = (request) => (request.kind === 'headless' ? approve(request) : (steps.shift() ?? { say: 'Done.' }));
  const rig = await createRig(play, { shell: which.sync('zsh') });
  try {
    checkOut(rig, clones, entry);
    return await carryOut(rig, entry, cli);
  } finally {
    await rig.close();
  }
}

async function carryOut(rig: Rig, { file, output, answer }: Entry, cli: string) {
  const { task } = await rig.start(cli, `Add a closing comment to ${file}`);
  const wait = () => rig.run(['wait', task, '--timeout', WAIT_SECONDS]);
  await wait();
  const [first] = (await rig.json('status')).decisions.filter(({ kind }) => kind !== 'land');
  if (first && answer) {
    await rig.json('answer', first.id, answer);
    await wait();
  }

  const { tasks } = await rig.json('status');
  const asked = eventsOf(rig, 'decision.opened').filter(({ kind }) => kind !== 'land');
  const story = [
    ...tasks[0].notes,
    ...asked.map(({ question }) => `\nAsked: ${question.question}\n${question.detail ?? ''}`),
    ...eventsOf(rig, 'round.judged').flatMap(({ judgement }) => judgement.findings || []),
  ].join(' ');
  if (tasks[0].phase !== 'committed' || asked.length > 1)
    return { outcome: 'failed', detail: `The task is ${tasks[0].phase}. ${story}` };
  const changed = rig.git('diff', '--name-only', 'pinned', tasks[0].commit);
  if (changed !== file) return { outcome: 'failed', detail: `The commit changes ${changed}. ${story}` };
  const { checks } = await rig.json('audit', task);
  const right = checks.find(
    ({ outcome, logFile }) => outcome === 'pass' && new RegExp(output, 'm').test(readFileSync(logFile, 'utf8')),
  );
  if (!right) return { outcome: 'failed', detail: `No check printed ${output}. ${story}\n${checks[0]?.outputTail}` };
  const count = right.tests?.passed ? `${right.tests.passed} tests. ` : '';
  return { outcome: asked.length === 0 ? 'unasked' : 'one answer', detail: count + story };
}
