import type { Cli } from '../core/candidate';
import type { ChatRoute } from './chat';
import { claudeChats } from './claude/chat';
import { codexChats } from './codex/chat';

export const chatRoutes: Record<Cli, ChatRoute> = { claude: claudeChats, codex: codexChats };
