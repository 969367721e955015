import type { Cli } from '../core/candidate';
import type { Adapter } from './adapter';
import { claudeAgent } from './claude';
import { codexAgent } from './codex';

export const agents: Record<Cli, Adapter> = { claude: claudeAgent, codex: codexAgent };
