import { type Cli, formatCandidate, parseCandidate } from '../../core/candidate';
import { PairWatchError } from '../../core/errors';
import { normalizeText } from '../../core/text';

export interface LeadRequest {
  goal: string;
  implementer?: string;
  seat?: string;
}

const OPTION = /(?:[—–]|(?<=^|\s)--?)[ \t]*(implementer|peer|seat)[ \t]*:[ \t]*/i;
const MODELS: [Cli, RegExp][] = [
  ['claude', /^(claude|opus|sonnet|haiku|fable)/i],
  ['codex', /^(gpt|codex|o\d)/i],
];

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
  const cli = /^(claude|codex)(\s+(code|cli))*$/i.exec(written)?.[1]?.toLowerCase();
  if (cli) return cli as Cli;
  throw new PairWatchError('input', `"${written}" is not a peer.`, 'Write Codex CLI or Claude Code.');
}

function candidateOf(written: string | undefined, peer: Cli | undefined, own: Cli): string | undefined {
  if (written === undefined) return peer;
  const maker = MODELS.find(([, pattern]) => pattern.test(written))?.[0];
  const namesCli = /^(claude|codex)\s*($|[:(])/i.test(written);
  const candidate = parseCandidate(namesCli ? written : `${maker ?? peer ?? own}:${written}`);
  if (!peer || candidate.cli === peer) return formatCandidate(candidate);
  throw new PairWatchError('input', `The peer is ${peer}, which cannot run ${written}.`, 'Leave out one of the two.');
}
