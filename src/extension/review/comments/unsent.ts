import * as vscode from 'vscode';
import { plural } from '../../../core/text';
import type { TaskReference } from '../../commands';
import type { Drafts } from './drafts';

/** What the commands that end a round of reading need to know of the person's line comments. */
export class UnsentComments {
  constructor(private readonly drafts: Drafts) {}

  count(task: TaskReference): number {
    return this.drafts.of(task).length;
  }

  async send({ root, task }: TaskReference): Promise<void> {
    await vscode.commands.executeCommand('pairWatch.sendComments', { root, task });
  }

  /** Asks before a landing would leave comments behind. */
  async mayLand(task: TaskReference): Promise<boolean> {
    const count = this.count(task);
    if (count === 0) return true;
    const [send, land] = [`Send ${plural(count, 'Comment')}`, 'Land Without Sending'];
    const question = `The seat has not been sent your ${plural(count, 'comment')} on this work.`;
    const answer = await vscode.window.showWarningMessage(question, { modal: true }, send, land);
    if (answer === send) await this.send(task);
    return answer === land;
  }
}
