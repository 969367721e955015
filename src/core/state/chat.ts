import type { chatEvents } from '../events/chat';
import type { RepositoryReducers } from './types';

export type ChatState = Record<string, never>;

export function emptyChatState(): ChatState {
  return {};
}

export const chatReducers: RepositoryReducers<(typeof chatEvents)[number]['shape']['type']['value']> = {};
