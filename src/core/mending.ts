import type { CheckResult } from './verification';

const A_CHECK = '(tests?|specs?|suite|build|ci|checks?|lint(er|ing)?|type ?check(s|ing)?|(type|compiler?) errors?)';
const MEND_A_CHECK = new RegExp(
  [
    String.raw`\b(fix|mend|repair|unbreak)\W+((the|our|all|a|this|these|failing|broken|red|flaky|unit|e2e)\W+)*${A_CHECK}\b`,
    String.raw`\b(make|get)\b[^.\n]{0,40}\b${A_CHECK}\b[^.\n]{0,30}\b(pass(ing)?|green)\b`,
    String.raw`\b${A_CHECK} (is |are )?(fail(s|ing)?|broken|red)\b`,
    String.raw`\b(failing|broken|red) ${A_CHECK}\b`,
  ].join('|'),
  'i',
);

/** Whether a goal asks for a failing check to be mended, in so many words or by naming a test that fails. */
export function isAskedToMend(goal: string, { tests }: Pick<CheckResult, 'tests'>): boolean {
  const names = (tests?.failing ?? []).map((name) => name.split(/ [>›] |::/).at(-1) ?? name);
  // A name of one plain word may stand in a goal by chance.
  return MEND_A_CHECK.test(goal) || names.some((name) => /[ _.]|[a-z][A-Z]/.test(name) && goal.includes(name));
}
