import type { Workflow } from '../workflow';

export const syncWorkflow: Workflow = {};
