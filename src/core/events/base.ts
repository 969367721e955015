import { checkPlanSchema } from '../check-plan';
import { event, text } from './common';

export const baseEvents = [
  event('checks.planned', { plan: checkPlanSchema }),
  /** The seats were briefed on other checks. */
  event('checks.changed', {}),
  event('checks.told', {}),
  /** This base commit has been compared with its branch's upstream. */
  event('base.compared', { commit: text }),
] as const;
