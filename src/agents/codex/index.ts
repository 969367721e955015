import type { Adapter } from '../adapter';
import { chats } from './chat';
import { runHeadless } from './headless';
import { installer } from './installer';
import { launch, reattach } from './launch';
import { probe } from './probe';
import { transcripts } from './transcript';

export const codexAgent: Adapter = { probe, launch, reattach, runHeadless, chats, installer, transcripts };
