// The `stage` command. `npm run stage` starts a stage, and the rest talk to the one in PAIR_WATCH_STAGE.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join, resolve } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { Option, program } from 'commander';

const checkout = fileURLToPath(new URL('../..', import.meta.url));
const REPLY_HELP = `
Each REPLY is JSON, or @FILE, or - for standard input. A list is one reply with several parts.
Further REPLYs answer the same conversation's next requests, in turn.

  {"say": "Text. Alone, it ends the turn."}
  {"shell": "npm test"}
  {"read": "src/cart.js"}
  {"write": {"path": "src/cart.js", "content": "..."}}
  {"tool": "report", "input": {"summary": "...", "files": ["src/cart.js"]}}
  {"tool": "ask", "input": {"question": "Which?", "options": ["A", "B"]}}
  {"question": {"question": "Which?", "options": ["A", "B"]}}     the CLI's own question tool
  {"answer": {"verdict": "LGTM", "filesRead": [], "findings": []}}   a reviewer's answer
  {"error": "quota"}     or authentication, model-missing, server
  {"raw": {"name": "Edit", "input": {}}}     any call, in the vendor's own form`;

async function start({ repo, ...options }) {
  if (options.editor) {
    const [status] = await once(
      spawn(process.execPath, ['scripts/ensure.mjs', 'editor'], { cwd: checkout, stdio: 'inherit' }),
      'exit',
    );
    if (status !== 0) process.exit(2);
  }
  // npm runs its scripts in the checkout, and tells where the person was.
  const local = repo && resolve(process.env.INIT_CWD ?? '.', repo);
  const settings = JSON.stringify({ ...options, repo: local && existsSync(local) ? local : repo });
  const server = spawn(process.execPath, ['scripts/run-ts.mjs', 'scripts/stage/server.ts', settings], {
    cwd: checkout,
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  server.stderr.pipe(process.stderr);
  server.once('close', () => process.exit(1));
  const [greeting] = await once(server, 'message');
  process.stdout.write(`${greeting}\n`, () => process.exit(0));
}

async function call(name, input) {
  const folder = process.env.PAIR_WATCH_STAGE;
  if (!folder) program.error('No stage is chosen. Run npm run stage, then source the env file that it names.');
  const sent = request({ socketPath: join(folder, 'stage.sock'), path: `/${name}`, method: 'POST' });
  const [response] = await once(sent.end(JSON.stringify(input)), 'response').catch((error) =>
    program.error(`The stage in ${folder} does not answer (${error.code}). Start another with npm run stage.`),
  );
  const output = await text(response);
  if (response.statusCode !== 200) program.error(output);
  console.log(output);
}

function readReply(given) {
  try {
    return JSON.parse(
      given === '-' ? readFileSync(0, 'utf8') : given.startsWith('@') ? readFileSync(given.slice(1), 'utf8') : given,
    );
  } catch (error) {
    return program.error(`Nothing was sent: ${error.message}\n${REPLY_HELP}`);
  }
}

const forRequest = (name, description) =>
  program
    .command(name)
    .description(description)
    .option('--to <which>', 'a request number, seat, reviewer, or a word in its folder, such as the task')
    .option('--wait <seconds>', 'how long to wait for a request', Number, 30);

program.name('stage').description('A throwaway home in which you play the model.');
program
  .command('start')
  .description('start a stage, and leave it running')
  .option('--repo <path or URL>', 'work on a clone of this, and not on the sample; implies --manual')
  .addOption(
    new Option('--manual [who]', 'answer by hand; with "seat", reviews approve by themselves')
      .choices(['all', 'seat'])
      .preset('all'),
  )
  .option('--editor', 'also start VS Code (code-server) with the extension')
  .option('--untrusted', 'leave the folder unknown to both CLIs')
  .action(start);
forRequest('pending', 'show the requests that wait for a reply')
  .option('--full', 'do not shorten long text')
  .option('--body', 'print the oldest as the CLI sent it, with its system prompt and tools')
  .action((options) => call('pending', options));
forRequest('reply', 'answer the oldest request, and show what its conversation asks next')
  .argument('<reply...>')
  .addHelpText('after', REPLY_HELP)
  .action((replies, options) => call('reply', { ...options, replies: replies.map(readReply) }));
forRequest('approve', 'answer a review with no objection').action((options) => call('approve', options));
program
  .command('screen <seat>')
  .description("print a seat's terminal")
  .action((seat) => call('screen', { seat }));
program
  .command('keys <seat> <key...>')
  .description("type in a seat's terminal: text, or tmux key names such as Enter and Escape")
  .action((seat, keys) => call('keys', { seat, keys }));
program
  .command('editor <code>')
  .description(
    'run JavaScript with `editor` (test/support/editor-window.ts) and `page` (Playwright); print what it returns',
  )
  .action((code) => call('editor', { code }));
program
  .command('screenshot <file>')
  .description('save the editor as a PNG')
  .action((file) => call('screenshot', { path: resolve(file) }));
program
  .command('stop')
  .description('end everything, and remove the home')
  .action(() => call('stop', {}));
await program.parseAsync();
