import type { Task } from './state/types';

const REFERENCE = String.raw`(?:[\w.-]+/[\w.-]+)?#\d+|\bGH-\d+|https?://\S+?/(?:issues|pull)/\d+`;
/** A closing keyword, any punctuation or markup, and an issue. */
const CLOSING = new RegExp(
  String.raw`(?<![a-z\d])((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?)[^a-z\d#]{1,20}?)(${REFERENCE})`,
  'gi',
);

/** The issues that the task was started from, or that the person or their lead chat has named. */
export function namedIssues({ issue, contract, personWords, chatWords }: Task): string[] {
  const words = [...personWords, ...chatWords.filter(({ source }) => source === 'chat')].map(({ text }) => text);
  const text = [contract.goal, ...words].join('\n').replace(/\bissue (?=\d)/gi, '#');
  return [...(issue ? [issue.url] : []), ...(text.match(new RegExp(REFERENCE, 'gi')) ?? [])].flatMap((reference) => {
    const [, project, number] = /([^/]+\/[^/]+)\/(?:issues|pull)\/(\d+)$/.exec(reference) ?? [];
    return project ? [reference, `${project}#${number}`, `#${number}`] : reference;
  });
}

/** A forge closes the issue in "fixes #12" when the work is merged, but not the one in "fixes issue #12". */
export function closingOnly(named: string[], text: string): string {
  return text.replace(CLOSING, (whole, verb: string, issue: string) =>
    named.includes(issue) ? whole : `${verb}issue ${issue}`,
  );
}
