import type { baseEvents } from '../events/base';
import type { Reducers } from './types';

type Type = (typeof baseEvents)[number]['shape']['type']['value'];

export const baseReducers: Reducers<Type> = {
  'checks.planned'({ plan }, { task }) {
    task.checkPlan = plan;
    task.checkPlans++;
  },
  'base.compared'({ commit }, { task }) {
    task.comparedBase = commit;
  },
};
