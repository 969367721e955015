import { PairWatchError } from '../../core/errors';
import { locate } from '../../protocol/client';
import { saveUserChoice } from '../../system/configuration';
import type { CommandResult, Invocation } from '../command';

const TITLES = { drift: 'Drift watch', sync: 'Edit sync' };

/** Turns a feature on or off for the ordinary chats of one repository, in the user's own configuration. */
export async function switchForChats(
  invocation: Invocation,
  feature: keyof typeof TITLES,
  on: boolean,
): Promise<CommandResult> {
  const state = on ? 'on' : 'off';
  if (invocation.role !== 'user') {
    throw new PairWatchError(
      'refused',
      `Only a person may turn ${TITLES[feature].toLowerCase()} ${state}.`,
      `Ask them to run pair-watch ${feature} ${state} in their own terminal.`,
    );
  }
  const { repository, places } = await locate(invocation);
  saveUserChoice(places, ['repositories', repository.root, feature], on);
  const needs = on ? ' They need the Pair Watch plugin.' : '';
  return {
    value: { [feature]: on },
    text: `${TITLES[feature]} is ${state} for ordinary chats in this repository.${needs}`,
  };
}
