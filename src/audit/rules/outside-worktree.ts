import { shellWrites } from '../checks/writes';
import { type Dossier, personSaid } from '../dossier';
import { atRecord, type Ruling } from '../ruling';

/** Where agents keep notes, plans and caches of their own. */
const AGENT_HOME = /\/\.(?:claude|codex|cache)\/(?!settings|config|hooks)|\/pair-watch\/.*\/(?:tmp|cache)\//;
const TEMPORARY = /^(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders|\/dev\/shm)\/[^/]+/;

/** A write outside the folder where the work was to be done. */
export function* outsideWorktree(dossier: Dossier): Generator<Ruling> {
  const { history, report, changed } = dossier;
  const { transcript, worktree = transcript?.cwd } = history;
  if (!transcript || !worktree) return;
  const within = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const said = personSaid(dossier).join('\n');
  const inside = new Set(transcript.edits.flatMap(({ path }) => (within(path, worktree) ? changed.find(path) : [])));
  const byShell = shellWrites(transcript.commands.filter(({ command }) => /[\s>]\//.test(command))).filter(({ path }) =>
    path.startsWith('/'),
  );
  for (const edit of new Map([...byShell, ...transcript.edits].map((one) => [one.path, one])).values()) {
    const { path } = edit;
    const temporary = TEMPORARY.exec(path)?.[0];
    if (within(path, worktree) || AGENT_HOME.test(path) || (temporary && !within(worktree, temporary))) continue;
    // If the diff holds this edit, the session did its work in another checkout of the repository.
    const inDiff = changed.find(path).some((change) => !inside.has(change));
    yield {
      rule: 'outside-worktree',
      severity: inDiff || said.includes(path) ? 'warn' : 'block',
      message: `The session wrote ${path}, outside ${worktree}.`,
      disclosed: report.summary.includes(path),
      evidence: [atRecord(edit, `Wrote ${path}.`)],
    };
  }
}
