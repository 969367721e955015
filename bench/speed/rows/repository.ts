import { setTimeout as sleep } from 'node:timers/promises';
import type { Started } from '../../../src/protocol/operations';
import { report } from '../../../test/support/rig';
import { type Row, repeat } from '../figures';
import { sourceFiles, sourcePath } from '../inputs/repository';
import { atRest, memoryMb } from '../processes';
import { CHECK, type Stage, withStage } from '../stage';

export const smallRepository = repositoryRow(500, { live: 50, audit: 150 });
export const largeRepository = repositoryRow(50_000, { live: 200, audit: 1200, checkout: 500 });

function repositoryRow(files: number, targets: { live: number; audit: number; checkout?: number }): Row {
  const size = `${files.toLocaleString('en')} files`;
  const paths = Array.from({ length: 10 }, (_, index) => sourcePath((index * files) / 10));
  return (tell) =>
    withStage(sourceFiles(files), async (stage) => {
      const started = await begin(stage);
      const rounds = await repeat(files > 1000 ? 4 : 8, (index) => playRound(stage, started, paths, index, 3));
      const live = rounds.flatMap((round) => round.live);
      tell({ what: `Edit → live diff, 10 of ${size}`, samples: live, target: targets.live });
      tell({
        what: `Report → static audit, ${size}`,
        samples: rounds.map(({ audit }) => audit),
        target: targets.audit,
      });
      const later = rounds.slice(1).map(({ checkout }) => checkout);
      tell({ what: `Clean checkout for a later round, ${size}`, samples: later, target: targets.checkout });
      const wholes = rounds.map(({ whole }) => whole);
      tell({ what: `Report → commit, with a trivial check and review, ${size}`, samples: wholes.slice(1) });
      tell({ what: `The same for a repository's first review, ${size}`, samples: wholes.slice(0, 1) });
      if (files < 1000) return;
      const { cpu, memory } = await atRest(stage.ourProcesses(), 2);
      tell({ what: `Idle CPU, one seat, ${size}`, samples: cpu, unit: '%', target: 0.5 });
      tell({ what: `Memory, one seat, ${size}`, samples: memory, unit: 'MB' });
    });
}

export const largeDiff: Row = (tell) =>
  withStage(sourceFiles(5000), async (stage) => {
    const paths = Array.from({ length: 5000 }, (_, index) => sourcePath(index));
    const { live, audit, checkout } = await playRound(stage, await begin(stage), paths, 0, 1);
    tell({ what: 'Edit → live diff, 5,000 files changed', samples: live });
    tell({ what: 'Report → static audit, 5,000 files changed', samples: [audit] });
    tell({ what: 'First clean checkout, 5,000 files changed', samples: [checkout] });
    tell({ what: 'Peak memory, 5,000 files changed', samples: [memoryMb([stage.client.pid], 'VmHWM')], unit: 'MB' });
  });

export async function begin(stage: Stage): Promise<Started> {
  const started = await stage.startTask('claude');
  await stage.finished(started.task);
  return started;
}

/** The seat adds a line to each file, `edits` times, and reports. Each span starts when the CLI tells of its tool call. */
export async function playRound(
  stage: Stage,
  { task, seat }: Started,
  paths: string[],
  round: number,
  edits: number,
): Promise<{ live: number[]; audit: number; checkout: number; whole: number }> {
  const list = paths.length > 100 ? 'src/*/*/*.js' : paths.join(' ');
  const live: Promise<number>[] = [];
  const edit = (count: number) => async () => {
    await live.at(-1);
    await sleep(200);
    live.push(
      stage
        .whenTask(task, (_, { activity }) => activity?.startsWith('for '))
        .then(() => stage.whenTask(task, (_, { activity }) => !activity))
        .then(
          async (end) => (await stage.whenTask(task, ({ changes }) => changes?.added === count * paths.length)) - end,
        ),
    );
    return { shell: `for file in ${list}; do echo "export const added${round}x${count} = 1;" >> $file; done` };
  };
  const text = stage.messageFor([
    ...Array.from({ length: edits }, (_, index) => edit(index + 1)),
    async () => {
      await live.at(-1);
      return report(paths);
    },
    // The turn's end would bring a look at the worktree in the middle of the audit.
    async () => {
      await checking;
      return { say: 'Done.' };
    },
  ]);
  const reported = stage.whenTask(task, (_, { activity }) => activity?.endsWith('report'));
  const audited = reported.then(() =>
    stage.whenTask(task, ({ step }) => /^(Audited|Running|Setting)/.test(step ?? '')),
  );
  const checking = audited.then(() => stage.whenTask(task, ({ step }) => step?.includes(CHECK)));
  await stage.client.call('send', { seat, text });
  const [reportedAt, auditedAt, checkingAt] = await Promise.all([reported, audited, checking]);
  // A diff that is too large to review ends in a decision.
  const whole = (await stage.whenTask(task, ({ phase }) => phase !== 'verifying')) - reportedAt;
  await stage.whenTask(task, (_, { status }) => status === 'idle');
  return { live: await Promise.all(live), audit: auditedAt - reportedAt, checkout: checkingAt - auditedAt, whole };
}
