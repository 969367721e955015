import { join } from 'node:path';
import { sectionsOf } from '../../../core/markdown';
import { normalizeText } from '../../../core/text';
import { readIfPresent } from '../../../system/configuration';
import type { Loop } from './state';

export const STATE_FILE = 'loop_state.md';
/** Above this line the file is the person's; below it, a view of the journal. */
export const WATCHER_MARK = '<!-- Pair Watch rewrites everything below this line. -->';
const SECTIONS = ['Success Criteria', 'File Focus', 'Open Decisions', 'Risks'];

export function checklistIn(text: string): { item: string; ticked: boolean }[] {
  return [...normalizeText(text).matchAll(/^\s*[-*+]\s+\[([ xX])\]\s+(.*\S)/gm)].map(([, mark, item = '']) => ({
    item,
    ticked: mark !== ' ',
  }));
}

export function blankSections(acceptance: string[]): string {
  const checklist = acceptance.map((item) => `- [ ] ${item}\n`).join('');
  const sections = SECTIONS.map((title, index) => `## ${title}\n${index === 0 && checklist ? `\n${checklist}` : ''}`);
  return ['# Loop\n\nEdit the sections above the line at any time: each turn is given them.\n', ...sections].join('\n');
}

/** The part of loop_state.md that a person edits, as they saved it. */
export function personsPart({ settings }: Loop): string | undefined {
  return readIfPresent(join(settings.logDir, STATE_FILE))?.split(WATCHER_MARK)[0];
}

/** The sections that hold something, by their title in lower case. */
export function personsSections(loop: Loop): Map<string, string> {
  const sections = sectionsOf(normalizeText(personsPart(loop) ?? ''));
  return new Map(
    sections.flatMap(({ level, title, body }) => (level > 1 && body.trim() ? [[title, body.trim()]] : [])),
  );
}

export function successCriteria(loop: Loop): ReturnType<typeof checklistIn> {
  return checklistIn(personsSections(loop).get('success criteria') ?? '');
}
