import { startTask } from '../launch/start';
import type { Workflow } from '../workflow';
import { takeHook } from './hooks';

export const chatWorkflow: Workflow = {
  handlers: { hook: takeHook, start: (watcher, input, caller) => startTask(watcher, input, caller) },
};
