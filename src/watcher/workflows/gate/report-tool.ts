import { PairWatchError } from '../../../core/errors';
import { limits } from '../../../core/limits';
import { lenientReportSchema, structuredReportSchema } from '../../../core/report';
import { seatTool } from '../../kernel/sessions/tool';
import type { SeatTool } from '../../kernel/workflow';
import { proposePlan } from '../../tasks/plan';
import { takeReport } from '../../tasks/rounds/report';

const reportInput = lenientReportSchema.strip().required({ files: true });

export const reportTool: SeatTool = {
  ...seatTool(
    'report',
    'Hand in your work, or your answer if nothing needed changing. It is checked against the diff, the checks and your transcript. Then end your turn.',
    reportInput,
    async (watcher, seat, report, callId) => {
      if (Buffer.byteLength(JSON.stringify(report)) > limits.reportBytes) {
        throw new PairWatchError(
          'input',
          'The report is over the limit of 1 MB.',
          'Leave out pasted logs and call report again.',
        );
      }
      const task = watcher.openTask(seat.task);
      if (task.planning) return proposePlan(watcher, seat, report.summary, callId);
      await watcher.exclusive(task, async () => {
        if (seat.seen.has(callId)) return;
        const from = { seat: seat.id, callId };
        // A snapshot during set-up would hold its half-made files.
        const later = task.pacedBy !== undefined || !task.setup.done;
        watcher.store.record(
          later
            ? { type: 'report.held', task: task.id, report, ...from }
            : { ...(await takeReport(watcher, task, report)), ...from },
        );
      });
      return 'Received. End your turn now and change nothing more. If something is wrong, the findings will arrive as a message.';
    },
  ),
  // The model is shown the plain shape; looser ones are taken too.
  input: structuredReportSchema,
};
