import type { Workflow } from '../workflow';

export const driftWorkflow: Workflow = {};
