import { stateMachine } from '../../src/core/state';
import { workflows } from '../../src/watcher/workflows';

export const machine = stateMachine(workflows.flatMap(({ state }) => state ?? []));
export const { emptyState, fold } = machine;
