import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { readTranscript } from '../../../src/agents/transcript';
import { type Cli, clis, cliTitles } from '../../../src/core/candidate';
import { userPlaces } from '../../../src/system/places';
import { type Row, repeat, timed } from '../figures';
import { MB, TOKENS_PER_CALL, transcriptPaths, writeTranscript } from '../inputs/transcripts';
import { peerProgram } from '../peers';
import { type Cost, costOf } from '../processes';
import { cliCommand } from '../stage';

export const transcripts: Row = async (tell) => {
  const ccusage = await peerProgram('ccusage');
  for (const cli of clis) {
    await withTranscript(cli, 200 * MB, 0, async ({ file, env, tokens, readCold }) => {
      const runs = await repeat(7, async () => {
        const theirs = await costOf([ccusage, cli, 'session', '--offline', '--json'], env.HOME, env);
        assert.equal(JSON.parse(theirs.stdout).totals.outputTokens, tokens);
        return { theirs, ours: await readCold() };
      });
      const name = `200 MB ${cliTitles[cli]} transcript`;
      for (const [field, label, unit] of [
        ['wall', 'cold', 'ms'],
        ['cpu', 'cold, CPU', 'ms'],
        ['peakMb', 'peak memory', 'MB'],
      ] as const) {
        const peer = { what: `ccusage: ${name}, ${label}`, samples: runs.map(({ theirs }) => theirs[field]), unit };
        const samples = runs.map(({ ours }) => ours[field]);
        tell(peer);
        tell({ what: `${name}, ${label}`, samples, unit, peer: peer.what });
      }
      const peer = `ccusage: ${name}, cold`;
      const reopened = await repeat(7, () => timed(() => readTranscript(file, env)));
      tell({ what: `${name}, reopened`, samples: reopened, target: 50, peer });
      const again = await repeat(5, () => costOf([...cliCommand, 'transcript', file], env.HOME, env));
      tell({ what: `${name}, reopened by a new process`, samples: again.map(({ wall }) => wall), peer });
    });
  }
};

export const hugeTranscripts: Row = async (tell) => {
  for (const cli of clis) {
    await withTranscript(cli, 2000 * MB, 20 * MB, async ({ readCold }) => {
      const { wall, peakMb } = await readCold();
      const name = `2 GB ${cliTitles[cli]} transcript with a 20 MB line`;
      tell({ what: `${name}, cold`, samples: [wall] });
      tell({ what: `${name}, peak memory`, samples: [peakMb], unit: 'MB' });
    });
  }
};

interface Generated {
  file: string;
  env: Record<string, string>;
  tokens: number;
  /** Without our cache. The file is in the system's. */
  readCold(): Promise<Cost>;
}

async function withTranscript(
  cli: Cli,
  bytes: number,
  longestLine: number,
  use: (generated: Generated) => Promise<void>,
): Promise<void> {
  const env = { HOME: mkdtempSync('/var/tmp/pw-'), PATH: process.env.PATH };
  const file = join(env.HOME, transcriptPaths[cli]);
  try {
    const tokens = writeTranscript(cli, file, bytes, longestLine) * TOKENS_PER_CALL;
    const readCold = async (): Promise<Cost> => {
      rmSync(userPlaces(env).stateRoot, { recursive: true, force: true });
      const cost = await costOf([...cliCommand, 'transcript', file], env.HOME, env);
      assert.ok(cost.stdout.includes(`Output tokens: ${tokens}.`), cost.stdout);
      return cost;
    };
    await use({ file, env, tokens, readCold });
  } finally {
    rmSync(env.HOME, { recursive: true });
  }
}
