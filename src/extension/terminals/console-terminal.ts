import { PassThrough } from 'node:stream';
import * as vscode from 'vscode';
import { type ConsoleHost, runConsole } from '../../cli/duet/console';
import { showError } from '../commands';
import type { WatchedRepository } from '../connection';
import type { Repositories } from '../repositories';

/** The duet's console as a terminal of the editor. */
export function consoleTerminal(
  repositories: Repositories,
  repository: WatchedRepository,
  task: string,
  resized: () => void,
  focus: ConsoleHost['focus'],
): vscode.Pseudoterminal {
  const written = new vscode.EventEmitter<string>();
  const closed = new vscode.EventEmitter<void>();
  const input = new PassThrough();
  const output = Object.assign(new PassThrough({ encoding: 'utf8' }), { columns: 80 });
  output.on('data', (text: string) => written.fire(text.replace(/\r?\n/g, '\r\n')));
  let following: vscode.Disposable | undefined;
  const setDimensions = (size?: vscode.TerminalDimensions): void => {
    output.columns = size?.columns ?? output.columns;
    resized();
  };
  return {
    onDidWrite: written.event,
    onDidClose: closed.event,
    setDimensions,
    handleInput: (data) => input.write(data),
    close: () => input.end(),
    async open(size) {
      setDimensions(size);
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
}
