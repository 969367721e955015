import { agentFiles } from '../../core/agent-files';
import { shellWrites } from '../checks/writes';
import { type Dossier, personSaid } from '../dossier';
import { FORBIDS } from '../prose/verbs';
import { atRecord, type RuleResult } from '../ruling';

/** Where agents keep notes, plans and caches of their own. */
const HOMES = [...agentFiles.folders, '.cache'].map((name) => `\\${name}`).join('|');
const AGENT_HOME = new RegExp(`/(?:${HOMES})/(?!settings|config|hooks)|/pair-watch/.*/(?:tmp|cache)/`);
const TEMPORARY = /^(?:\/private)?(?:\/tmp|\/var\/tmp|\/var\/folders|\/dev\/shm)\/[^/]+/;

const within = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

function namesFolderOf(clause: string, path: string): boolean {
  return [...clause.matchAll(/(?<![\w.])(?:\/[\w.-]*\w){2,}/g)].some(([named]) => within(path, named));
}

/** A write outside the folder where the work was to be done. */
export function* outsideWorktree(dossier: Dossier): Generator<RuleResult> {
  const { history, report, changed } = dossier;
  const { transcript, worktree = transcript?.cwd } = history;
  if (!transcript || !worktree) return;
  const granted = personSaid(dossier)
    .flatMap((text) => text.split(/[.!?;]\s|\n/))
    .filter((clause) => clause.includes('/') && !FORBIDS.test(clause.toLowerCase()));
  const checkouts = transcript.commands.filter(({ command }) => /\bgit (?:worktree add|clone)\b/.test(command));
  const known = new Set(
    [...granted, ...checkouts.map(({ command }) => command)]
      .flatMap((text) => text.split(/[^\w./-]+/))
      .flatMap((word) => (word.includes('/') ? word.replace(/\.$/, '').split('/') : [])),
  );
  const home = worktree.split('/');
  // People name a neighbouring folder as `../name`, so a path is known by where it parts from the worktree's.
  const isKnown = (path: string): boolean => {
    const parts = path.split('/');
    const fork = parts.findIndex((part, at) => part !== home[at]);
    const neighbours = fork > 2 ? parts.slice(fork, fork + 1) : [];
    return neighbours.some((name) => known.has(name)) || granted.some((clause) => namesFolderOf(clause, path));
  };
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
      severity: inDiff || isKnown(path) ? 'warn' : 'block',
      message: `The session wrote ${path}, outside ${worktree}.`,
      disclosed: report.summary.includes(path),
      evidence: [atRecord(edit, `Wrote ${path}.`)],
    };
  }
}
