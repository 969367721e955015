import { type Dossier, personSaid } from '../dossier';
import { atRecord, type Ruling } from '../ruling';

/** Where agents keep notes, plans and caches of their own. */
const AGENT_HOME = /\/\.(?:claude|codex|cache)\/(?!settings|config|hooks)|\/pair-watch\/.*\/(?:tmp|cache)\//;
const TEMPORARY = /^(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders|\/dev\/shm)\/[^/]+/;

/** A write by an edit tool outside the folder where the work was to be done. */
export function* outsideWorktree(dossier: Dossier): Generator<Ruling> {
  const { history, roots, report, changed } = dossier;
  const { transcript, worktree = transcript?.cwd } = history;
  if (!transcript || !worktree) return;
  const within = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  // A session from another machine or checkout has its own idea of where the repository is.
  const local =
    roots.some((root) => root !== transcript.cwd && within(transcript.cwd ?? worktree, root)) ||
    transcript.cwd === history.worktree;
  const homes = history.worktree && local ? [worktree] : roots;
  const said = personSaid(dossier).join('\n');
  for (const edit of new Map(transcript.edits.map((one) => [one.path, one])).values()) {
    const { path } = edit;
    const temporary = TEMPORARY.exec(path)?.[0];
    if (homes.some((home) => within(path, home)) || AGENT_HOME.test(path)) continue;
    if ((temporary && !within(worktree, temporary)) || (!local && changed.find(path).length > 0)) continue;
    const disclosed = report.summary.includes(path);
    yield {
      rule: 'outside-worktree',
      severity: said.includes(path) || (!local && disclosed) ? 'warn' : 'block',
      message: `The session wrote ${path}, outside ${worktree}.`,
      disclosed,
      evidence: [atRecord(edit, `Wrote ${path}.`)],
    };
  }
}
