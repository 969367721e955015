import * as vscode from 'vscode';
import { cliTitles } from '../../core/candidate';
import type { SeatView, TaskView } from '../../core/views';
import type { Input, Started } from '../../protocol/operations';
import { plainText, showError } from '../commands';
import type { WatchedRepository } from '../connection';
import { activeColumn, moveTo, setLayout } from '../groups';
import { nameOf } from '../names';
import type { Repositories } from '../repositories';
import { type FileLink, findFileLinks } from './links';
import { type Tab, TabMemory, type TabReference } from './memory';
import type { SeatTerminal } from './seat-terminal';

type Location = vscode.TerminalEditorLocationOptions;

/** The window's seat terminals and duet consoles: one tab to each, and the same tabs again after a reload. */
export class Terminals implements vscode.TerminalLinkProvider<FileLink> {
  private tabs: (Tab & { seatTerminal?: SeatTerminal })[] = [];
  private readonly memory: TabMemory;

  constructor(
    context: vscode.ExtensionContext,
    private readonly repositories: Repositories,
  ) {
    this.memory = new TabMemory(context.workspaceState);
    context.subscriptions.push(
      repositories.onDidChange(() => this.follow()),
      vscode.window.registerTerminalLinkProvider(this),
      vscode.window.onDidChangeActiveTerminal(() => this.markActive()),
      vscode.window.tabGroups.onDidChangeTabs(() => this.tabs.length > 0 && this.remember()),
      vscode.window.tabGroups.onDidChangeTabGroups(() => this.tabs.length > 0 && this.remember()),
      vscode.window.onDidCloseTerminal((closed) => {
        if (closed.exitStatus?.reason !== vscode.TerminalExitReason.Shutdown) this.forget(closed);
      }),
      new vscode.Disposable(() => {
        for (const { seatTerminal } of this.tabs) seatTerminal?.close();
      }),
    );
  }

  /** The seat may be one that the watcher has started and not yet announced. */
  async open({ root }: WatchedRepository, seat: string): Promise<void> {
    await this.show({ root, seat }, { viewColumn: activeColumn() });
  }

  /** Gives each tab a group of its own in this layout, in order. Those that are open are moved there. */
  async arrange(layout: object, references: TabReference[]): Promise<void> {
    // A group closes when its last tab leaves, which would shift the others.
    if (references.some((reference) => this.find(reference))) await setLayout({ groups: [{}] });
    await setLayout(layout);
    for (const [index, reference] of references.entries()) {
      const tab = await this.show(reference, { viewColumn: index + 1, preserveFocus: !reference.duet });
      if (tab) await moveTo(tab.terminal, { column: index + 1 });
    }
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
    const task = tab && this.taskOf(tab);
    const links = task ? await findFileLinks(line, task.worktree) : [];
    return links.map((link) => ({ ...link, tooltip: "Open the seat's copy" }));
  }

  async handleTerminalLink({ file, line, column }: FileLink): Promise<void> {
    const place = new vscode.Position(Math.max(line - 1, 0), Math.max(column - 1, 0));
    const options: vscode.TextDocumentShowOptions = { selection: new vscode.Range(place, place) };
    await vscode.commands.executeCommand('vscode.open', vscode.Uri.file(file), options);
  }

  private async show(reference: TabReference, location: Location): Promise<Tab | undefined> {
    const repository = this.repositoryOf(reference);
    if (!repository) return undefined;
    const [{ SeatTerminal }, consoles, { tasks, seats }] = await Promise.all([
      import('./seat-terminal'),
      reference.duet ? import('./console-terminal') : undefined,
      this.taskOf(reference) ? repository.overview : repository.call('status', {}),
    ]);
    const seat = seats.find(({ id }) => id === reference.seat);
    const task = tasks.find(({ id }) => id === (reference.duet ?? seat?.task));
    const open = this.find(reference);
    open?.terminal.show(location.preserveFocus);
    if (open || !task) return open;

    let onDrawn = (): void => {};
    const drawn = new Promise<void>((resolve) => (onDrawn = resolve));
    const resized = (): void => {
      onDrawn();
      // No event tells of a group's new size.
      this.remember();
    };
    const seatTerminal = seat && new SeatTerminal(seat, repository.env, resized);
    if (seat) seatTerminal?.follow(seat, task.step);
    const pty =
      seatTerminal ??
      consoles?.consoleTerminal(this.repositories, repository, task.id, resized, (cli) =>
        this.open(repository, seats.find((each) => each.task === task.id && each.cli === cli)?.id ?? ''),
      );
    if (!pty) return undefined;
    const terminal = vscode.window.createTerminal({
      name: this.nameFor(task, task.manner && (seat ? cliTitles[seat.cli] : 'Console')),
      iconPath: new vscode.ThemeIcon(seat ? 'eye' : 'comment-discussion'),
      pty,
      isTransient: true,
      location,
    });
    // Only once drawn can it take the focus, which else may stay with a seat that gets the first command.
    if (!seat && !location.preserveFocus) void drawn.then(() => terminal.show());
    const tab = { ...reference, terminal, drawn, seatTerminal };
    this.tabs.push(tab);
    this.remember();
    return tab;
  }

  private nameFor(task: TaskView, part?: string): string {
    const name = plainText([part, nameOf(task, 28)].filter(Boolean).join(': '));
    const names = Array.from({ length: this.tabs.length + 1 }, (_, index) => (index ? `${name} (${index + 1})` : name));
    return names.find((free) => this.tabs.every(({ terminal }) => terminal.name !== free)) ?? name;
  }

  private follow(): void {
    const isOpen = (reference: TabReference): boolean => (this.taskOf(reference)?.phase ?? 'retired') !== 'retired';
    for (const tab of this.tabs) {
      const seat = this.seatOf(tab);
      if (!isOpen(tab)) {
        tab.terminal.dispose();
        this.forget(tab.terminal);
      } else if (seat) tab.seatTerminal?.follow(seat, this.taskOf(tab)?.step);
    }
    this.memory
      .restore(isOpen, (reference, viewColumn = activeColumn()) =>
        this.show(reference, { viewColumn, preserveFocus: true }),
      )
      .then((restored) => restored && this.remember(), showError);
  }

  private forget(terminal: vscode.Terminal): void {
    this.tabs = this.tabs.filter((tab) => tab.terminal !== terminal);
    this.remember();
  }

  private remember(): void {
    this.memory.remember(this.tabs).catch(showError);
    this.markActive();
  }

  /** Shift+Enter and the other keys that the editor would keep go to the program only in a seat's tab. */
  private markActive(): void {
    const active = this.tabs.some(({ terminal, seat }) => seat && terminal === vscode.window.activeTerminal);
    void vscode.commands.executeCommand('setContext', 'pairWatch.seatTerminalActive', active);
  }

  private find({ root, seat, duet }: TabReference): Tab | undefined {
    return this.tabs.find((tab) => tab.root === root && tab.seat === seat && tab.duet === duet);
  }

  private repositoryOf({ root }: TabReference): WatchedRepository | undefined {
    return this.repositories.all.find((repository) => repository.root === root);
  }

  private taskOf(reference: TabReference): TaskView | undefined {
    const id = reference.duet ?? this.seatOf(reference)?.task;
    return this.repositoryOf(reference)?.overview.tasks.find((task) => task.id === id);
  }

  private seatOf(reference: TabReference): SeatView | undefined {
    return this.repositoryOf(reference)?.overview.seats.find(({ id }) => id === reference.seat);
  }
}
