import type { Cli } from '../core/candidate';
import type { Agent } from './agent';
import { claudeAgent } from './claude';
import { codexAgent } from './codex';

export const agents: Record<Cli, Agent> = { claude: claudeAgent, codex: codexAgent };
