import type { Task } from '../../../core/state';
import type { Receipt } from '../../../core/views';
import type { Watcher } from '../../kernel/workflow';
import { readVerification } from './round';

export async function receiptsOf(watcher: Watcher, task: Task): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  for (const { receipt, judgement, override, closed } of task.rounds) {
    if (closed !== 'committed' || !receipt || !judgement) continue;
    const { checksWaivedBy, ...rest } = receipt;
    const overrides = [
      ...(override ? [{ reason: override.reason, by: override.by }] : []),
      ...(checksWaivedBy
        ? [{ reason: 'This repository has no check, and the person chose to go on without one.', by: checksWaivedBy }]
        : []),
    ];
    receipts.push({
      ...rest,
      task: task.id,
      contractVersion: judgement.contractVersion,
      verification: await readVerification(watcher, task, judgement),
      overrides,
    });
  }
  return receipts;
}
