import type { Event } from '../../core/events';
import type { Question } from '../../core/questions';
import type { Seat, Task } from '../../core/state';
import type { Ask, Option } from './workflow';

/** The option that words alone pick. */
export function optionForWords(options: Option[]): Option | undefined {
  return options.find(({ words }) => words === 'required') ?? options.find(({ words, says }) => words && says === 'no');
}

/** The options that a label or a number picks. */
export function listedOptions(options: Option[]): Option[] {
  return options.filter(({ words }) => words !== 'required');
}

export function questionOf({ question, detail, multiSelect, options }: Ask): Question {
  const labels = listedOptions(options).map(({ label }) => label);
  return { question, detail, multiSelect, options: labels, freeText: optionForWords(options) !== undefined };
}

export function retry(chosen: Option['chosen'], label = 'Retry'): Option {
  return { id: 'retry', label, relayable: true, chosen };
}

export function retireTask({ id }: Task, label = 'Retire the task'): Option {
  return {
    id: 'retire',
    label,
    does: 'Saves the work, ends the seat and removes the worktree.',
    relayable: true,
    chosen: ({ by }) => [{ type: 'retire.requested', task: id, by }],
  };
}

export function restartOrWait({ task, id }: Seat, ifWaiting: Event[] = []): Option[] {
  return [
    {
      id: 'restart',
      label: 'Restart the seat',
      does: 'It keeps its conversation.',
      relayable: true,
      chosen: () => [{ type: 'seat.restarted', task, seat: id }],
    },
    { id: 'wait', label: 'Keep waiting', relayable: true, chosen: () => ifWaiting },
  ];
}
