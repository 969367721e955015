import { PassThrough } from 'node:stream';
import * as vscode from 'vscode';
import { type ConsoleHost, runConsole } from '../../cli/duet/console';
import { showError } from '../commands';
import type { Repositories, WatchedRepository } from '../repositories';

/** The duet's console as a terminal below the two seats. */
export function openConsole(
  repositories: Repositories,
  repository: WatchedRepository,
  task: string,
  focus: ConsoleHost['focus'],
): void {
  const written = new vscode.EventEmitter<string>();
  const closed = new vscode.EventEmitter<void>();
  const input = new PassThrough();
  const output = Object.assign(new PassThrough({ encoding: 'utf8' }), { columns: 80 });
  output.on('data', (text: string) => written.fire(text.replace(/\r?\n/g, '\r\n')));
  let following: vscode.Disposable | undefined;
  const setDimensions = (size?: vscode.TerminalDimensions): void => {
    output.columns = size?.columns ?? output.columns;
  };
  const pty: vscode.Pseudoterminal = {
    onDidWrite: written.event,
    onDidClose: closed.event,
    setDimensions,
    handleInput: (data) => input.write(data),
    close: () => input.end(),
    async open(size) {
      setDimensions(size);
      // Only now can it take the focus, which else may stay with a seat that gets the first command.
      terminal.show();
      const onChange = (listener: () => void): void => {
        following = repositories.onDidChange(listener);
      };
      await runConsole({ task, input, output, interactive: true, call: repository.call, onChange, focus }).catch(
        showError,
      );
      following?.dispose();
      closed.fire();
    },
  };
  const location = { viewColumn: vscode.ViewColumn.Three };
  const terminal = vscode.window.createTerminal({
    name: `${task} (console)`,
    iconPath: new vscode.ThemeIcon('comment-discussion'),
    pty,
    isTransient: true,
    location,
  });
}
