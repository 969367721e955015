import { anyCli, type Cli, clis, descriptors, formatCandidate, parseCandidate } from '../../../core/candidate';
import { PairWatchError } from '../../../core/errors';
import { normalizeText } from '../../../core/text';

export interface LeadRequest {
  goal: string;
  implementer?: string;
  seat?: string;
}

const OPTION = /(?:[—–]|(?<=^|\s)--?)[ \t]*(implementer|peer|seat)[ \t]*:[ \t]*/i;

/** Reads `GOAL — implementer: MODEL(EFFORT) — peer: CLI — seat: NAME`. An option ends at the next one, or with its line. */
export function parseRequest(request: string, own: Cli): LeadRequest {
  const [goal = '', ...rest] = normalizeText(request).split(OPTION);
  const goals = [goal];
  const given: Record<string, string> = {};
  for (let index = 0; index < rest.length; index += 2) {
    const name = rest[index]?.toLowerCase() ?? '';
    const [value = '', ...lines] = rest[index + 1]?.split('\n') ?? [];
    if (!value.trim() || name in given)
      throw new PairWatchError('input', `The option "${name}" needs exactly one value.`, 'Ask the person for it.');
    given[name] = value.trim();
    goals.push(lines.join('\n'));
  }
  const { implementer, peer, seat } = given;
  if (seat && implementer) throw seatHasItsOwnModel();
  return {
    goal: goals
      .map((part) => part.trim())
      .filter(Boolean)
      .join('\n'),
    implementer: candidateOf(implementer, peer ? peerOf(peer) : undefined, own),
    seat,
  };
}

export function seatHasItsOwnModel(): PairWatchError {
  const message = 'A chat that serves as the seat keeps its own model.';
  return new PairWatchError('input', message, 'Name either a seat or an implementer.');
}

function peerOf(written: string): Cli {
  const cli = clis.find((each) => descriptors[each].aliases.test(written));
  if (cli) return cli;
  throw new PairWatchError('input', `"${written}" is not a peer.`, `Write ${anyCli}.`);
}

function candidateOf(written: string | undefined, peer: Cli | undefined, own: Cli): string | undefined {
  if (written === undefined) return peer;
  const maker = clis.find((cli) => descriptors[cli].models.test(written));
  const namesCli = written.split(/[:(]/)[0]?.trim().toLowerCase() === maker;
  const candidate = parseCandidate(namesCli ? written : `${maker ?? peer ?? own}:${written}`);
  if (!peer || candidate.cli === peer) return formatCandidate(candidate);
  throw new PairWatchError('input', `The peer is ${peer}, which cannot run ${written}.`, 'Leave out one of the two.');
}
