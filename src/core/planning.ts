const A_PLAN = String.raw`(?:a|an|the|your)(?: [\w-]+){0,2} plan`;
const PLAN_FIRST = new RegExp(
  [
    String.raw`(?:show|give|send|tell) (?:me|us) ${A_PLAN},? (?:first|before)\b`,
    String.raw`(?:propose|write|make|draft|outline) (?:a|your) plan,? (?:first|before (?:you|\w+ing any))`,
    String.raw`first,? (?:show|give|send|tell) (?:me|us) ${A_PLAN}\b`,
    String.raw`plan first(?=\s*(?:[.,;:!)]|$))`,
  ]
    .map((request) => String.raw`(?:^|[.,;:!?(—–]|\b(?:and|but|please|you)\b)\s*${request}`)
    .join('|'),
  'im',
);

/** Whether a goal asks, in so many words, to see a plan before any work. For other wordings the seat has its `plan` tool. */
export function asksForPlan(goal: string): boolean {
  return PLAN_FIRST.test(goal.replace(/```[\s\S]*?```|`[^`\n]*`|"[^"\n]*"/g, ''));
}
