import { agents } from '../../../agents';
import type { Chat } from '../../../agents/chat';
import { PairWatchError } from '../../../core/errors';
import { answerDecision, findDecision } from '../../kernel/answers/answer';
import { readAnswer } from '../../kernel/answers/read-answer';
import { listedOptions, optionForWords } from '../../kernel/options';
import { closedDecisionView } from '../../kernel/overview';
import { onceRecorded } from '../../kernel/sessions/record-lag';
import type { Handlers, Option } from '../../kernel/workflow';
import { leading } from './leads';
import { findQuote, type Typed } from './quote';

const RELAYED = 'person, relayed by the lead chat';

export function notRelayable(options: Option[]): string[] | 'all' {
  if (options.every(({ relayable }) => !relayable)) return 'all';
  return listedOptions(options).flatMap(({ relayable, label }) => (relayable ? [] : label));
}

/** The person's words are the answer. The chat only says which words. */
export const relay: Handlers['relay'] = async (watcher, { decision: id, quote }, caller) => {
  const { chat, lead } = leading(watcher, caller);
  const decision = findDecision(watcher, id);
  const shownAt = lead.shown.get(id);
  if (shownAt === undefined)
    throw new PairWatchError('refused', `${id} has not been shown in this chat.`, 'Call pending, and ask the person.');
  const words = await onceRecorded(
    watcher,
    chat,
    ({ text, at }) => at > shownAt && findQuote([{ id: '', text }], id, quote).length > 0,
    async () => findQuote(await typedSince(chat, shownAt), id, quote).find((each) => !lead.spent.has(each.id)),
  );
  const closed = closedDecisionView(decision);
  if (closed) return closed;
  if (!words || lead.spent.has(words.id)) {
    throw new PairWatchError(
      'refused',
      `The person has not typed that for ${id} since it was shown, as a whole message, line or sentence.`,
      `Quote them exactly, or ask them to answer like "${id}: ANSWER".`,
    );
  }
  const view = answerDecision(watcher, decision, RELAYED, (ask) => {
    const answer = readAnswer(ask, optionForWords(ask.options) ? words.text : words.text.replace(/[.!]+$/, ''));
    if (answer.option.relayable) return answer;
    throw new PairWatchError(
      'refused',
      `That answer to ${id} cannot come through a chat.`,
      `The person can give it in the Decisions view, or with pair-watch answer ${id} in their own terminal.`,
    );
  });
  const { session } = lead;
  watcher.store.record({ type: 'lead.relayed', task: decision.task, session, decision: id, words: words.id, quote });
  return view;
};

async function typedSince(chat: Chat, since: number): Promise<Typed[]> {
  const typed: Typed[] = [];
  const follower = agents[chat.cli].chats.follow(chat, (event, at) => {
    if (event.type === 'human-typed' && at > since) typed.push(event);
  });
  await follower.flush().finally(follower.close);
  return typed;
}
