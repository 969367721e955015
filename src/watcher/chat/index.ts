import { startTask } from '../launch/start';
import type { Workflow } from '../workflow';

export const chatWorkflow: Workflow = {
  handlers: { start: (watcher, input, caller) => startTask(watcher, input, caller) },
};
