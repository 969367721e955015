import * as vscode from 'vscode';
import { cliTitles } from '../../core/candidate';
import type { SeatView, TaskView } from '../../core/views';
import type { Input, Started } from '../../protocol/operations';
import { showError } from '../commands';
import type { Repositories, WatchedRepository } from '../repositories';
import { type FileLink, findFileLinks } from './links';
import type { SeatTerminal } from './seat-terminal';

interface SeatReference {
  root: string;
  seat: string;
}

interface Tab extends SeatReference {
  terminal: vscode.Terminal;
  pty: SeatTerminal;
}

const OPEN_TABS = 'openSeatTerminals';

/** The window's seat terminals: one tab to a seat, and the same tabs again after a reload. */
export class Terminals implements vscode.TerminalLinkProvider<FileLink> {
  private tabs: Tab[] = [];
  /** Tabs from before the reload whose seats the watcher has not yet told us about. */
  private awaited: SeatReference[];

  constructor(
    private readonly context: vscode.ExtensionContext,
    private readonly repositories: Repositories,
  ) {
    this.awaited = context.workspaceState.get(OPEN_TABS, []);
    context.subscriptions.push(
      repositories.onDidChange(() => this.follow()),
      vscode.window.registerTerminalLinkProvider(this),
      vscode.window.onDidChangeActiveTerminal(() => this.markActive()),
      vscode.window.onDidCloseTerminal((closed) => {
        if (closed.exitStatus?.reason !== vscode.TerminalExitReason.Shutdown) this.forget(closed);
      }),
      new vscode.Disposable(() => {
        for (const { pty } of this.tabs) pty.close();
      }),
    );
  }

  /** The seat may be one that the watcher has started and not yet announced. */
  async open(
    repository: WatchedRepository,
    seatId: string,
    {
      viewColumn = vscode.ViewColumn.Active,
      preserveFocus = false,
    }: Partial<vscode.TerminalEditorLocationOptions> = {},
  ): Promise<void> {
    const { SeatTerminal } = await import('./seat-terminal');
    const reference = { root: repository.root, seat: seatId };
    const seat = this.seatOf(reference) ?? (await repository.call('status', {})).seats.find(({ id }) => id === seatId);
    const open = this.tabs.find(({ root, seat }) => root === reference.root && seat === seatId);
    if (open || !seat) return open?.terminal.show(preserveFocus);
    const shared = repository.overview.seats.some(({ id, task }) => task === seat.task && id !== seat.id);
    const pty = new SeatTerminal(seat, repository.env);
    pty.follow(seat, this.taskOf(reference)?.step);
    const terminal = vscode.window.createTerminal({
      name: shared ? `${seat.task} (${cliTitles[seat.cli]})` : seat.task,
      iconPath: new vscode.ThemeIcon('eye'),
      pty,
      isTransient: true,
      location: { viewColumn, preserveFocus },
    });
    this.tabs.push({ ...reference, terminal, pty });
    this.remember();
  }

  /**
   * Starts a task, and opens its tab as soon as the task exists. A launch can be slow, and a tab that took the focus
   * then would catch whatever the person was typing elsewhere.
   */
  async start(repository: WatchedRepository, input: Input<'start'>): Promise<Started> {
    const known = new Set(repository.overview.tasks.map(({ id }) => id));
    // Another window or a chat may be starting a task too.
    const asked = `${input.goal} ${input.contract}`;
    const isOurs = ({ id, goal }: TaskView): boolean => !known.has(id) && asked.includes(goal.split('\n', 1)[0] ?? '');
    let opened: string | undefined;
    const listener = this.repositories.onDidChange(() => {
      if (opened) return;
      const { tasks, seats } = repository.overview;
      const task = tasks.find(isOurs)?.id;
      opened = seats.find((seat) => seat.task === task)?.id;
      if (opened) this.open(repository, opened).catch(showError);
    });
    const started = await repository.call('start', input).finally(() => listener.dispose());
    if (opened !== started.seat) await this.open(repository, started.seat);
    return started;
  }

  async provideTerminalLinks({ terminal, line }: vscode.TerminalLinkContext): Promise<FileLink[]> {
    const tab = this.tabs.find((tab) => tab.terminal === terminal);
    if (!tab) return [];
    const task = this.taskOf(tab);
    const links = task ? await findFileLinks(line, task.worktree) : [];
    return links.map((link) => ({ ...link, tooltip: "Open the seat's copy" }));
  }

  async handleTerminalLink({ file, line, column }: FileLink): Promise<void> {
    const place = new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
    const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(place, place) };
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), options);
  }

  private follow(): void {
    for (const tab of this.tabs) {
      const seat = this.seatOf(tab);
      if (seat && seat.status !== 'retired') tab.pty.follow(seat, this.taskOf(tab)?.step);
      else {
        tab.terminal.dispose();
        this.forget(tab.terminal);
      }
    }
    const known = this.awaited.filter((reference) => this.seatOf(reference));
    this.awaited = this.awaited.filter((reference) => !known.includes(reference));
    for (const reference of known) {
      const repository = this.repositoryOf(reference);
      if (repository && this.seatOf(reference)?.status !== 'retired')
        this.open(repository, reference.seat, { preserveFocus: true }).catch(showError);
    }
  }

  private forget(terminal: vscode.Terminal): void {
    this.tabs = this.tabs.filter((tab) => tab.terminal !== terminal);
    this.remember();
  }

  private remember(): void {
    void this.context.workspaceState.update(
      OPEN_TABS,
      this.tabs.map(({ root, seat }) => ({ root, seat })),
    );
    this.markActive();
  }

  /** Shift+Enter and the other keys that the editor would keep go to the program only in a seat's tab. */
  private markActive(): void {
    const active = this.tabs.some(({ terminal }) => terminal === vscode.window.activeTerminal);
    void vscode.commands.executeCommand('setContext', 'pairWatch.seatTerminalActive', active);
  }

  private repositoryOf({ root }: SeatReference): WatchedRepository | undefined {
    return this.repositories.all.find((repository) => repository.root === root);
  }

  private taskOf(reference: SeatReference): TaskView | undefined {
    return this.repositoryOf(reference)?.overview.tasks.find(({ id }) => id === this.seatOf(reference)?.task);
  }

  private seatOf(reference: SeatReference): SeatView | undefined {
    return this.repositoryOf(reference)?.overview.seats.find(({ id }) => id === reference.seat);
  }
}
