import type { Task } from '../../../core/state';
import type { Grant } from '../../../core/verification';
import { seatConfinement } from '../../../verify/confinement';
import { findDenial } from '../../../verify/denial';
import { listeningPorts, refusedPorts } from '../../../verify/loopback';
import { runSettings } from '../../../verify/run-settings';
import type { Watcher } from '../../kernel/workflow';

/** A pipe hides the exit code. */
const PIPED = /\|\s*(tail|head|tee)\b/;
/** Such a command may be quoting an old error. */
const ONLY_READS = /^\s*(cat|grep|rg|sed -n|git|tail|head)\b/;

export interface SeatCommand {
  command: string;
  failed: boolean;
  output: string;
  /** The ports that listened when it began. */
  listenedBefore?: Promise<Set<number>>;
}

/** What the sandbox withheld from a seat's command. An ordinary failure gives nothing. */
export async function seatRefusal(
  watcher: Watcher,
  task: Task,
  { command, failed, output, listenedBefore }: SeatCommand,
): Promise<{ grant: Grant; message: string } | undefined> {
  if (ONLY_READS.test(command) || !(failed || PIPED.test(command))) return undefined;
  // A server that listened all along, and yet refused, was on another network than the command.
  const refused = refusedPorts(output).filter((each) => each !== watcher.connections.port);
  const [before, now] = refused.length > 0 ? await Promise.all([listenedBefore, listeningPorts()]) : [];
  const port = refused.find((each) => before?.has(each) && now?.has(each));
  if (port) return { grant: { kind: 'port', port }, message: `The sandbox hides port ${port} of this machine.` };

  const repo = watcher.repo(task);
  const run = runSettings(watcher.lastConfiguration);
  // A folder that was allowed after this seat started is offered too, as only a restart opens it.
  const grants = run.grants.filter(({ kind }) => kind !== 'write');
  const place = { worktree: task.worktree, tempDir: repo.places.temp, run: { ...run, grants } };
  const denial = findDenial(repo, { command, output, confinement: seatConfinement(repo, place) });
  // A seat writes its own commands, so none of them is offered a way out of the sandbox.
  if (denial?.kind !== 'denied' || denial.grant.kind === 'unconfined') return undefined;
  return { grant: denial.grant, message: denial.message };
}
