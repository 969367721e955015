import type { Agent } from '../agent';
import { runHeadless } from './headless';
import { launch, reattach } from './launch';
import { probe } from './probe';

export const codexAgent: Agent = { cli: 'codex', probe, launch, reattach, runHeadless };
