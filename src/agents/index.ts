import type { Cli } from '../core/candidate';
import type { Agent } from './agent';
import { claudeAgent } from './claude';
import { codexAgent } from './codex';

export const agents: Record<Cli, Agent> = { claude: claudeAgent, codex: codexAgent };

/** The variables that choose a CLI's account and history. A task keeps the values that it started with. */
export const profileVariables = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME'];
