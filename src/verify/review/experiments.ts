import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import pLimit from 'p-limit';
import type { ReviewFinding } from '../../core/verification';
import { CheckoutRunner } from '../checkout/checkout-runner';
import { baseTree } from '../checks/job';
import type { CommandRun } from '../command';
import type { ReviewRequest } from './request';

export const COMMAND_SECONDS = 300;
const MOST_REPRODUCTIONS = 10;
const KEPT_OUTPUT = 1500;

/** Runs the reviewer's commands, each in a fresh check checkout, which is taken only while the command runs. */
export class Experiments {
  private readonly inTurn = pLimit(1);
  private readonly stop = new AbortController();

  constructor(
    private readonly request: Pick<ReviewRequest, 'repo' | 'base' | 'tree' | 'run' | 'outputDir' | 'signal'>,
  ) {}

  /** A model's commands are never run without a sandbox, even where the person's own checks are. */
  get arePossible(): boolean {
    return this.request.run.confinement === 'sandbox';
  }

  run(command: string, on: 'work' | 'base' = 'work'): Promise<CommandRun> {
    const { repo, base, tree, run, outputDir } = this.request;
    const signal = AbortSignal.any([this.stop.signal, ...(this.request.signal ? [this.request.signal] : [])]);
    const logFile = join(outputDir, `review-command-${randomUUID().slice(0, 8)}.log`);
    return this.inTurn(async () => {
      const checkouts = new CheckoutRunner({ repo, run, base, signal });
      try {
        const experiment = { command, logFile, timeoutSeconds: COMMAND_SECONDS, unprivileged: true };
        return await checkouts.execute(on === 'work' ? tree : await baseTree(checkouts), experiment, 'Reviewing');
      } finally {
        await checkouts.release();
      }
    });
  }

  /** The findings, each marked by whether its command fails on the work. One that could not run shows nothing. */
  async reproduce(findings: ReviewFinding[]): Promise<ReviewFinding[]> {
    const commands = this.arePossible ? [...new Set(findings.flatMap(({ command }) => command ?? []))] : [];
    const runs = new Map<string | undefined, CommandRun>();
    for (const command of commands.slice(0, MOST_REPRODUCTIONS)) runs.set(command, await this.run(command));
    return findings.map(({ reproduced: _, output: __, ...finding }) => {
      const run = runs.get(finding.command);
      if (!run) return finding;
      if (run.outcome === 'did-not-run') return { ...finding, output: run.obstacle?.message };
      return { ...finding, reproduced: run.outcome === 'fail', output: run.outputTail.slice(-KEPT_OUTPUT) };
    });
  }

  /** Ends what the reviewer left running. */
  async close(): Promise<void> {
    this.stop.abort();
    await this.inTurn(() => undefined);
  }
}
