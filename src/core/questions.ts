/** One question put to a person. */
export interface Question {
  question: string;
  options: string[];
  /** Markdown with what is needed to answer: the command, the plan, the findings. Agent text: render it inert. */
  detail?: string;
  multiSelect?: boolean;
  /** Whether words other than the options are an answer. */
  freeText: boolean;
}

/** `ask` is our own tool; the others are dialogs of the seat's CLI. */
export const promptKinds = ['ask', 'question', 'plan', 'permission', 'startup'] as const;

export const decisionKinds = [
  ...promptKinds,
  'after',
  'check',
  'checks',
  'confinement',
  'conflict',
  'drift',
  'error',
  'exited',
  'grant',
  'known-failures',
  'land',
  'model-error',
  'override',
  'pull-request',
  'quota',
  'retire',
  'review',
  'rounds',
  'setup',
  'silent',
  'stalled',
  'timeout',
  'trust',
  'unconfirmed',
] as const;
export type DecisionKind = (typeof decisionKinds)[number];

/** One way to answer a decision. */
export interface Choice {
  id: string;
  label: string;
  /** What choosing it does, where the label does not say it all. */
  does?: string;
  /** Whether typed words may or must come with it. Absent: it takes none. */
  words?: 'optional' | 'required';
  /** It commits or lands work, or loosens a guard. It is never the default of a key such as Enter. */
  risky?: boolean;
  /** A bare "yes" or "no" picks it. */
  says?: 'yes' | 'no';
}
