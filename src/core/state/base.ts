import type { baseEvents } from '../events/base';
import type { Reducers } from './types';

type Type = (typeof baseEvents)[number]['shape']['type']['value'];

export const baseReducers: Reducers<Type> = {
  'checks.planned'({ plan }, { task }) {
    task.checkPlan = plan;
    task.checkPlans++;
  },
  'checks.changed'(_, { task, at }) {
    if (task.seats.some(({ briefed }) => briefed)) task.checksUntoldSince = at;
  },
  'checks.told'(_, { task }) {
    task.checksUntoldSince = undefined;
  },
  'base.compared'({ commit }, { task }) {
    task.comparedBase = commit;
  },
};
