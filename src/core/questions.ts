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
