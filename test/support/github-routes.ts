// The replies of the stand-in for GitHub, with the fields that the REST documentation gives them.
const notFound = { status: 404, body: { message: 'Not Found' } };
const invalid = (error: object) => ({
  status: 422,
  body: { message: 'Validation Failed', errors: [{ resource: 'PullRequest', ...error }] },
});
const account = (login: string) => ({ login, type: login.endsWith('[bot]') ? 'Bot' : 'User' });

export function routes(hub, method: string, url: URL, body) {
  const numbered = (list = []) => list.map((each) => Object.assign(each, { id: each.id ?? hub.id() }));
  const job = (id: string) =>
    Object.values(hub.checks)
      .flatMap(numbered)
      .find((each) => each.id === Number(id));
  if (url.pathname.startsWith('/logs/')) return { body: job(url.pathname.slice(6)).log };
  if (url.pathname === '/user') return { body: account('me') };
  const [, project, path] = /^\/repos\/([^/]+\/[^/]+)(.*)$/.exec(url.pathname) ?? [];
  if (!project || !hub.has(project)) return notFound;

  const tip = (of: string, branch: string) =>
    hub.tryGit(of, 'rev-parse', '-q', '--verify', `refs/heads/${branch}`).stdout;
  const repository = (of: string) => ({
    name: of.split('/')[1],
    full_name: of,
    owner: account(of.split('/')[0]),
    html_url: hub.url(of),
    default_branch: 'main',
    ...(hub.parents[of] && { fork: true, parent: repository(hub.parents[of]) }),
  });
  const issueOf = ({ number, url, title, body, user, state }) => ({
    number,
    html_url: url,
    title,
    body,
    user: account(user),
    state,
  });
  const pullOf = (pull) => {
    const head = hub.headOf(pull);
    pull.baseCommit = tip(project, pull.base) || pull.baseCommit;
    return {
      ...issueOf(pull),
      draft: pull.draft ?? false,
      merged_at: pull.mergeCommit ? '2027-01-01T00:00:00Z' : null,
      merge_commit_sha: pull.mergeCommit ?? null,
      mergeable:
        pull.state === 'open' ? !hub.tryGit(project, 'merge-tree', '--write-tree', pull.baseCommit, head).failed : null,
      head: { ref: pull.head.branch, sha: head, repo: repository(pull.head.project) },
      base: { ref: pull.base, sha: pull.baseCommit, repo: repository(project) },
    };
  };
  const page = (all, wrap = (items) => items) => {
    const size = Math.min(Number(url.searchParams.get('per_page') ?? 30), hub.pageSize);
    const number = Number(url.searchParams.get('page') ?? 1);
    const next = new URL(url);
    next.searchParams.set('page', String(number + 1));
    const headers = number * size < all.length ? { link: `<${next}>; rel="next"` } : {};
    return { headers, body: wrap(all.slice((number - 1) * size, number * size)) };
  };
  const comments = (list) =>
    page(
      numbered(list).map(({ user, ...rest }) => ({
        author_association: 'MEMBER',
        body: '',
        ...rest,
        user: user && account(user),
      })),
    );
  const openFrom = (head: string) =>
    hub.items.filter(
      (each) =>
        each.project === project &&
        each.state === 'open' &&
        `${each.head?.project.split('/')[0]}:${each.head?.branch}` === head,
    );

  const [, kind, name, part] = path.split('/').map(decodeURIComponent);
  const item = hub.items.find((each) => each.project === project && each.number === Number(name));
  switch ([method, kind, name && '*', part].filter(Boolean).join(' ')) {
    case 'GET':
      return { body: repository(project) };
    case 'GET branches *':
      if (!tip(project, name)) return notFound;
      return { body: { name, commit: { sha: tip(project, name) }, protected: hub.protectedBranches.includes(name) } };
    case 'GET issues *':
      return item
        ? { body: { ...issueOf(item), ...(item.head && { pull_request: { html_url: item.url } }) } }
        : notFound;
    case 'GET issues * comments':
      return item ? comments(item.comments) : notFound;
    case 'GET pulls':
      return page(openFrom(url.searchParams.get('head')).map((pull) => ({ ...pullOf(pull), mergeable: undefined })));
    case 'POST pulls': {
      const [owner, branch] = body.head.includes(':') ? body.head.split(':') : [project.split('/')[0], body.head];
      const from = `${owner}/${body.head_repo ?? project.split('/')[1]}`;
      if (!hub.has(from) || !tip(from, branch)) return invalid({ field: 'head', code: 'invalid' });
      if (!tip(project, body.base)) return invalid({ field: 'base', code: 'invalid' });
      if (body.body?.length > 65_536) return invalid({ code: 'custom', message: 'body is too long' });
      if (openFrom(`${owner}:${branch}`).length > 0)
        return invalid({ code: 'custom', message: 'A pull request already exists.' });
      return { status: 201, body: pullOf(hub.add({ ...body, project, user: 'me', head: { project: from, branch } })) };
    }
    case 'GET pulls *':
      return item?.head ? { body: pullOf(item) } : notFound;
    case 'PATCH pulls *':
      if (body.base && !tip(project, body.base)) return invalid({ field: 'base', code: 'invalid' });
      return item?.head ? { status: 200, body: pullOf(Object.assign(item, body)) } : notFound;
    case 'GET pulls * reviews':
      return comments(item.reviews);
    case 'GET pulls * comments':
      return comments(item.lineComments);
    case 'GET commits * check-runs': {
      const runs = numbered(hub.checks[name]).map(({ id, name, conclusion = null }) => ({
        id,
        name,
        conclusion,
        status: conclusion ? 'completed' : 'in_progress',
        html_url: `${hub.url(project)}/actions/runs/1/job/${id}`,
        app: { slug: 'github-actions' },
        output: { title: null, summary: null, text: null },
      }));
      return page(runs, (check_runs) => ({ total_count: runs.length, check_runs }));
    }
    case 'GET commits * status':
      return page(numbered(hub.statuses[name]), (statuses) => ({ sha: name, statuses }));
    case 'GET actions *': {
      const all = numbered(hub.runs[url.searchParams.get('head_sha')]);
      const runs = all.map(({ id, name, conclusion = null }) => ({
        id,
        name,
        conclusion,
        event: 'pull_request',
        workflow_id: all.findIndex((each) => each.name === name),
      }));
      return page(runs.reverse(), (workflow_runs) => ({ total_count: runs.length, workflow_runs }));
    }
    default: {
      const id = /^\/actions\/jobs\/(\d+)\/logs$/.exec(path)?.[1];
      return job(id)?.log ? { status: 302, headers: { location: `http://logs.localhost/logs/${id}` } } : notFound;
    }
  }
}
