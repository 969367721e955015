import type { Workflow } from '../kernel/workflow';
import { baseWorkflow } from './base';
import { chatWorkflow } from './chat';
import { contractWorkflow } from './contract';
import { decisionsWorkflow } from './decisions';
import { driftWorkflow } from './drift';
import { duetWorkflow } from './duet';
import { gateWorkflow } from './gate';
import { landWorkflow } from './land';
import { launchWorkflow } from './launch';
import { liveWorkflow } from './live';
import { logWorkflow } from './log';
import { loopWorkflow } from './loop';
import { messagesWorkflow } from './messages';
import { overlapWorkflow } from './overlap';
import { planWorkflow } from './plan';
import { pullRequestWorkflow } from './pull-request';
import { retireWorkflow } from './retire';
import { seatGrantsWorkflow } from './seat-grants';
import { seatsWorkflow } from './seats';
import { supervisionWorkflow } from './supervision';
import { syncWorkflow } from './sync';
import { updateWorkflow } from './update';

export const workflows: Workflow[] = [
  contractWorkflow,
  launchWorkflow,
  baseWorkflow,
  seatsWorkflow,
  messagesWorkflow,
  decisionsWorkflow,
  planWorkflow,
  supervisionWorkflow,
  loopWorkflow,
  duetWorkflow,
  seatGrantsWorkflow,
  gateWorkflow,
  updateWorkflow,
  pullRequestWorkflow,
  landWorkflow,
  retireWorkflow,
  liveWorkflow,
  logWorkflow,
  overlapWorkflow,
  chatWorkflow,
  driftWorkflow,
  syncWorkflow,
];
