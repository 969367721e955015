import { dirname } from 'node:path';
import * as vscode from 'vscode';
import { withoutMarkers } from '../system/environment';
import { plainText, showError, showProgress } from './commands';
import type { Repositories } from './repositories';
import { closeDiffs } from './review/diff/open';
import type { Pages } from './review/pages';
import { standings } from './seats/standing';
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
    private readonly pages: Pages,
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
    let [congratulated, offered] = [false, false];
    const listener = this.repositories.onDidChange(() => {
      const [task] = repository.overview.tasks;
      const [standing] = standings(repository.overview);
      if (task?.phase === 'landed' || task?.phase === 'retired' || (standing?.kept && offered)) void this.finish();
      offered ||= repository.overview.decisions.some(({ kind }) => kind === 'land');
      if (!task?.commit || congratulated) return;
      congratulated = true;
      this.showCatch(repository.root, task.id).catch(showError);
    });
    this.undo.push(
      remove,
      () => this.pages.closeAll(repository.root),
      () => closeDiffs(dirname(repository.root)),
      () => listener.dispose(),
    );
    void vscode.window
      .showInformationMessage(`Answer the seat's question in Decisions. ${plainText(stage.notice)}`, 'Show')
      .then((show) => show && vscode.commands.executeCommand('pairWatch.focusDecision'));
    await launch(repository, stage.start, this.terminals);
  }

  private async showCatch(root: string, task: string): Promise<void> {
    await this.pages.open({ root, task, round: 1 });
    const message = 'This false report was caught. Round 2 repaired it: land that to end the demo.';
    if (await vscode.window.showInformationMessage(message, 'End Demo')) await this.end();
  }

  private async finish(): Promise<void> {
    await this.end().catch(showError);
    const message = 'That was the demo. Its repository has been removed.';
    if (await vscode.window.showInformationMessage(message, 'Start Task')) {
      await vscode.commands.executeCommand('pairWatch.startTask');
    }
  }
}
