// A stand-in for GitHub, written from its REST documentation. The real gh reaches it through a unix socket, and its
// repositories are bare ones on disk.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { execaSync } from 'execa';
import { findCurrentGh, findProgram } from '../../scripts/editors.mjs';
import { routes } from './github-routes';
import { writeFiles } from './repository';

/** gh speaks plain HTTP to this name, and nothing that is sent to it can leave the machine. */
export const HOST = 'github.localhost';
const TOKEN = 'made-up-token-for-the-stand-in';

/** The system's gh and a current one. */
export const ghs = Object.entries({ system: findProgram('gh'), current: findCurrentGh() }).flatMap(([name, path]) =>
  path ? { name, path } : [],
);

/**
 * Serves `shop/cart`, with the checkout's branches, as its `origin`. It changes `env`, so call it before a watcher
 * starts. `folder` has room for its files, and is short enough for a socket.
 */
export async function testGitHub({ folder, root, env }, gh = ghs.at(-1).path) {
  const bare = (project: string) => join(folder, 'github', `${project}.git`);
  const run = (cwd: string, args: string[], reject = true) =>
    execaSync('git', args, { cwd, env, extendEnv: false, reject });
  let ids = 1000;
  const hub = {
    /** Every request, oldest first. */
    requests: [] as { method: string; path: string; status: number; body }[],
    /** Issues and pull requests share their numbers. Tests change them in place. */
    items: [],
    /** By commit: `{ name, conclusion, log }`, where no conclusion means that it still runs. */
    checks: {},
    /** By commit: `{ context, state, description }`. */
    statuses: {},
    /** By commit: runs of workflows, as `{ name, conclusion }`. Those of one name belong to one workflow. */
    runs: {},
    /** Each fork's parent. */
    parents: {},
    protectedBranches: [] as string[],
    pageSize: 100,
    /** A reply `{ status, headers, body }` to give instead, or 'drop' to hang up. */
    intercept: undefined,
    bare,
    id: () => ++ids,
    url: (project: string) => `http://${HOST}/${project}`,
    git: (project: string, ...args: string[]) => run(bare(project), args).stdout,
    tryGit: (project: string, ...args: string[]) => run(bare(project), args, false),
    has: (project: string) => existsSync(bare(project)),
    addProject(project: string, parent?: string) {
      run(folder, ['clone', '-q', '--bare', parent ? bare(parent) : root, bare(project)]);
      hub.parents[project] = parent;
      return `${hub.url(project)}.git`;
    },
    /** `comments` are `{ user, body }`. With `head: { project, branch }` and `base`, it is a pull request. */
    add(fields) {
      const defaults = { project: 'shop/cart', title: 'A title', body: null, user: 'reporter', state: 'open' };
      const item = {
        ...defaults,
        comments: [],
        reviews: [],
        lineComments: [],
        number: hub.items.length + 1,
        ...fields,
      };
      hub.items.push(item);
      return Object.assign(item, { url: `${hub.url(item.project)}/${item.head ? 'pull' : 'issues'}/${item.number}` });
    },
    /** Brings a pull request's head to `refs/pull/N/head` of its repository, as GitHub does on a push. */
    headOf(pull) {
      const ref = `refs/pull/${pull.number}/head`;
      if (pull.state === 'open')
        hub.tryGit(pull.project, 'fetch', '-q', bare(pull.head.project), `+refs/heads/${pull.head.branch}:${ref}`);
      return hub.git(pull.project, 'rev-parse', ref);
    },
    /** The "Squash and merge" button. */
    squash(pull) {
      const tree = hub.git(pull.project, 'merge-tree', '--write-tree', pull.base, hub.headOf(pull));
      const commit = hub.git(
        pull.project,
        'commit-tree',
        tree,
        '-p',
        pull.base,
        '-m',
        `${pull.title} (#${pull.number})`,
      );
      hub.git(pull.project, 'update-ref', `refs/heads/${pull.base}`, commit);
      Object.assign(pull, { state: 'closed', mergeCommit: commit });
      return commit;
    },
    logIn: (token: string | null = TOKEN) =>
      writeFiles(env.HOME, { '.config/gh/hosts.yml': token && `${HOST}:\n  user: me\n  oauth_token: ${token}\n` }),
  };

  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const url = new URL(request.url, `http://${headers.host}`);
    const body = JSON.parse((await text(request)) || 'null');
    const refused = url.host === `api.${HOST}` && !headers.authorization?.endsWith(TOKEN);
    const reply =
      hub.intercept?.({ method, path: url.pathname }) ??
      (refused ? { status: 401, body: { message: 'Bad credentials' } } : routes(hub, method, url, body));
    if (reply === 'drop') return void request.socket.destroy();
    const isText = typeof reply.body === 'string';
    const content = isText ? reply.body : (JSON.stringify(reply.body) ?? '');
    const etag = `W/"${createHash('sha256').update(content).digest('hex')}"`;
    const status = reply.status ?? (headers['if-none-match'] === etag ? 304 : 200);
    hub.requests.push({ method, path: url.pathname, status, body });
    response.writeHead(status, {
      'content-type': isText ? 'text/plain' : 'application/json; charset=utf-8',
      etag,
      ...reply.headers,
    });
    response.end(status === 304 ? undefined : content);
  });
  const socket = join(folder, 'github.sock');
  await new Promise<void>((done) => server.listen(socket, done));
  // It ends with the test file's process.
  server.unref();

  mkdirSync(join(folder, 'gh'));
  symlinkSync(gh, join(folder, 'gh/gh'));
  Object.assign(env, { PATH: join(folder, 'gh') + delimiter + env.PATH, GH_TELEMETRY: 'false' });
  writeFiles(env.HOME, { '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n` });
  hub.logIn();
  run(root, ['config', '--global', `url.${join(folder, 'github')}/.insteadOf`, `http://${HOST}/`]);
  run(root, ['remote', 'add', 'origin', hub.addProject('shop/cart')]);
  run(root, ['fetch', '-q', 'origin']);
  return hub;
}

/** The same for a rig. */
export const rigGitHub = ({ home, root, env }, gh?: string) => testGitHub({ folder: home.root, root, env }, gh);
