import { expect, test, vi } from 'vitest';
import { override } from '../../../src/extension/tasks/gate';

const { showInputBox, showQuickPick } = vi.hoisted(() => ({
  showInputBox: vi.fn(),
  showQuickPick: vi.fn((items) => items.at(-1)),
}));
vi.mock('vscode', () => ({
  ProgressLocation: {},
  window: { showInputBox, showQuickPick, withProgress: (_, work) => work() },
}));

test('Override Gate does not commit a round that came while the reason was typed, and keeps the reason', async () => {
  const picked = (rounds) => ({ repository, task: { id: 't', goal: 'Goal', rounds } });
  const repository = { overview: { tasks: [{ id: 't', rounds: 2 }] }, call: vi.fn() };
  showInputBox.mockResolvedValueOnce('Only words changed');
  await expect(override(picked(1))).rejects.toThrow('Nothing was committed');
  expect(repository.call).not.toHaveBeenCalled();

  showInputBox.mockImplementationOnce(({ value }) => value);
  await override(picked(2));
  expect(repository.call).toHaveBeenCalledWith('override', { task: 't', reason: 'Only words changed' });
});

test('Enter, and Enter again, commits nothing', async () => {
  const repository = { overview: { tasks: [{ id: 't', rounds: 1 }] }, call: vi.fn() };
  showInputBox.mockResolvedValueOnce("don't commit");
  showQuickPick.mockImplementationOnce((items) => items[0]);
  await override({ repository, task: { id: 't', goal: 'Goal', rounds: 1 } });
  expect(repository.call).not.toHaveBeenCalled();
});
