import * as vscode from 'vscode';
import type { StopCondition } from '../../core/loop';
import type { Input } from '../../protocol/operations';
import { changesOption, compose, type Option, option } from '../tasks/goal-box';

export interface LoopDraft {
  goal: string;
  until: StopCondition[];
  checklist: string[];
  includeChanges?: boolean;
}

const CONDITIONS: (vscode.QuickPickItem & { condition: StopCondition })[] = [
  { label: 'The checks pass', description: "in the watcher's own run", condition: 'tests-pass' },
  { label: 'A whole iteration changes nothing', condition: 'clean-git' },
  { label: 'The checklist is complete', description: 'as a review finds it', condition: 'checklist-complete' },
];

export function askForLoop(
  draft: LoopDraft = { goal: '', until: ['tests-pass', 'clean-git'], checklist: [] },
): Promise<LoopDraft | undefined> {
  return compose(draft, {
    title: 'Start Loop',
    placeholder: 'What should Claude Code and Codex take turns on?',
    options,
  });
}

export function loopInput({ goal, checklist, ...rest }: LoopDraft): Input<'loop'> {
  return { goal: [goal, ...checklist.map((item) => `- [ ] ${item}`)].join('\n'), ...rest };
}

function options(draft: LoopDraft): Option<LoopDraft>[] {
  const { until, checklist } = draft;
  const items = CONDITIONS.map((item) => ({ ...item, picked: until.includes(item.condition) }));
  const conditions = items.flatMap(({ label, picked }) => (picked ? label.toLowerCase() : []));
  return [
    option<LoopDraft>('$(debug-stop) Stop when', conditions.join(', and ') || 'the iterations run out', async () => {
      const picked = await vscode.window.showQuickPick(items, {
        title: 'Stop when all of these hold',
        canPickMany: true,
      });
      return picked && { until: picked.map(({ condition }) => condition) };
    }),
    option<LoopDraft>('$(checklist) Checklist', checklist.join('; ') || 'none', async () => {
      const placeHolder = 'What must be done, with semicolons between';
      const text = await vscode.window.showInputBox({
        title: 'Start Loop: Checklist',
        value: checklist.join('; '),
        placeHolder,
      });
      const written = text?.split(';').flatMap((item) => item.trim() || []);
      const others = until.filter((condition) => condition !== 'checklist-complete');
      return written && { checklist: written, until: written.length > 0 ? [...others, 'checklist-complete'] : others };
    }),
    changesOption(draft),
  ];
}
