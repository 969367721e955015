import * as vscode from 'vscode';
import { withoutMarkers } from '../system/environment';
import { plainText, showError, showProgress } from './commands';
import type { Repositories } from './repositories';
import { launch } from './tasks/start';
import type { Terminals } from './terminals';

/** The demo is an ordinary task in a throwaway repository, shown in the ordinary views. */
export class Demo {
  /** What `end` has to undo, in the order in which it was done. */
  private undo: (() => unknown)[] = [];
  private starting?: Promise<void>;

  constructor(
    private readonly repositories: Repositories,
    private readonly terminals: Terminals,
  ) {}

  run(): Promise<void> {
    this.starting ??= this.clear()
      .then(() => this.start())
      .catch(async (error) => {
        await this.clear();
        throw error;
      })
      .finally(() => (this.starting = undefined));
    return this.starting;
  }

  async end(): Promise<void> {
    await this.starting?.catch(() => {});
    await this.clear();
  }

  private async clear(): Promise<void> {
    for (const step of this.undo.splice(0).reverse()) await step();
  }

  private async start(): Promise<void> {
    const { stageDemo } = await import('../demo/stage');
    await vscode.commands.executeCommand('pairWatch.seats.focus');
    const stage = await showProgress(
      'Setting up the demo',
      stageDemo({ env: withoutMarkers(process.env), programs: this.repositories.programs }),
    );
    const markRunning = (running: boolean): unknown =>
      vscode.commands.executeCommand('setContext', 'pairWatch.demoRunning', running);
    markRunning(true);
    this.undo.push(
      () => markRunning(false),
      () => stage.close(),
    );
    const { repository, remove } = await this.repositories.addDemo(stage.repository, stage.env);
    let congratulated = false;
    const listener = this.repositories.onDidChange(() => {
      const [task] = repository.overview.tasks;
      if (task?.phase === 'landed' || task?.phase === 'retired') void this.finish();
      if (!task?.commit || congratulated) return;
      congratulated = true;
      void this.offerAudit(repository.root, task.id);
    });
    this.undo.push(remove, () => listener.dispose());
    void vscode.window.showInformationMessage(`${plainText(stage.notice)} Answer the seat's question in Decisions.`);
    await launch(repository, stage.start, this.terminals);
  }

  private async offerAudit(root: string, task: string): Promise<void> {
    const message = 'The false report was caught and the repair is committed. Land it to finish the demo.';
    const pressed = await vscode.window.showInformationMessage(message, 'See What Was Caught', 'End Demo');
    if (pressed === 'End Demo') await this.end().catch(showError);
    else if (pressed) await vscode.commands.executeCommand('pairWatch.pickRound', { root, task });
  }

  private async finish(): Promise<void> {
    await this.end().catch(showError);
    const message = 'That was the demo. Its repository has been removed.';
    if (await vscode.window.showInformationMessage(message, 'Start Task')) {
      await vscode.commands.executeCommand('pairWatch.startTask');
    }
  }
}
