import type { SeatEvent } from '../../agents/agent';
import type { Task } from '../../core/state';
import type { Grant } from '../../core/verification';
import { seatConfinement } from '../../verify/confinement';
import { findDenial } from '../../verify/denial';
import { listeningPorts, refusedPorts } from '../../verify/loopback';
import { runSettings } from '../run-settings';
import type { Watcher } from '../watcher';

/** A pipe hides the exit code of a command that did something; one that only reads may be quoting an old error. */
const PIPED = /^(?!\s*(cat|grep|rg|sed|git|tail|head)\b).*\|\s*(tail|head|tee)\b/s;

/** What the sandbox withheld from a seat's command. An ordinary failure gives nothing. */
export function seatRefusal(
  watcher: Watcher,
  task: Task,
  { call, failed, outputTail: output }: Extract<SeatEvent, { type: 'tool-ended' }>,
  listenedBefore: Set<number>,
): { grant: Grant; message: string } | undefined {
  if (!failed && !PIPED.test(call.label)) return undefined;
  // A server that listened all along, and yet refused, was on another network than the command.
  const port = refusedPorts(output).find(
    (each) => each !== watcher.connections.port && listenedBefore.has(each) && listeningPorts().has(each),
  );
  if (port) return { grant: { kind: 'port', port }, message: `The sandbox hides port ${port} of this machine.` };

  const site = watcher.site(task);
  const place = { worktree: task.worktree, tempDir: site.places.temp, run: runSettings(watcher.lastConfiguration) };
  const denial = findDenial(site, { command: call.label, output, confinement: seatConfinement(site, place) });
  // A seat writes its own commands, so none of them is offered a way out of the sandbox.
  if (denial?.kind !== 'denied' || denial.grant.kind === 'unconfined') return undefined;
  return { grant: denial.grant, message: denial.message };
}
