import { sectionsOf } from '../../../../core/markdown';
import { normalizeText } from '../../../../core/text';
import { type GitContext, git, gitList } from '../../../../system/git';

const FOLDERS = ['.github/', '', 'docs/'];
const SUMMARY = /\b(?:summary|descri\w+|overview|what|changes|purpose|motivation|why|context)\b/;
const TESTING = /\b(?:test(?:s|ed|ing)?|verif\w+|validat\w+)\b/;
const OTHER = /\b(?:types?|kind|checklist|breaking|issues?)\b/;
/** Such as "Fixes # (issue)" or "- Closes #<number>". */
const ISSUE_BLANK =
  /^([ \t]*(?:[-*] )?)(?:close|fixe|resolve)s:? *#(?!\d)(?: *(?:\(.*\)|<[^!].*>|\[.*\]|\{.*\}|\w+))?[ \t]*$/im;

export interface Filling {
  summary: string;
  testing: string;
  /** Such as "Closes #12". */
  closes?: string;
}

/** The template that GitHub would offer. Of a folder of several it offers none. */
export async function readTemplate(context: GitContext, commit: string): Promise<string> {
  const files = await gitList(context, [
    'ls-tree',
    '-z',
    '--name-only',
    '--full-tree',
    commit,
    '.',
    '.github/',
    'docs/',
  ]);
  const [path] = FOLDERS.flatMap((folder) =>
    files.filter((file) => file.toLowerCase().replace(/\.(?:md|txt)$/, '') === `${folder}pull_request_template`),
  );
  return path ? normalizeText(await git(context, ['cat-file', 'blob', `${commit}:${path}`])) : '';
}

/** All of the template stays, and no box is ticked: those are the person's promises. */
export function fillTemplate(template: string, { summary, testing, closes }: Filling): string {
  // Nothing in a comment is a heading or a blank to fill.
  const comments: string[] = [];
  const bare = template.replace(/<!--[\s\S]*?-->/g, (comment) => `<!--${comments.push(comment) - 1}-->`);
  const sections = sectionsOf(closes ? bare.replace(ISSUE_BLANK, `$1${closes}`) : bare);
  const forTesting = sections.find(({ title }) => TESTING.test(title) && !OTHER.test(title));
  const forSummary = sections.find(
    (each) => SUMMARY.test(each.title) && !OTHER.test(each.title) && each !== forTesting,
  );
  const isClosed = !closes || ISSUE_BLANK.test(bare) || summary.split('\n').includes(closes);
  const lead = [summary, ...(isClosed ? [] : [closes])];
  const restored = (text: string): string => text.replace(/<!--(\d+)-->/g, (_, at) => comments[at] ?? '');
  const parts = sections.flatMap((section) => [
    restored(section.heading),
    ...(section === forSummary ? lead : section === forTesting ? [testing] : []),
    restored(section.body),
  ]);
  return [...(forSummary ? [] : lead), ...parts]
    .flatMap((part) => part?.replace(/^\n+/, '').trimEnd() || [])
    .join('\n\n');
}
