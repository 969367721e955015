import { sep } from 'node:path';
import * as vscode from 'vscode';
import type { WatchedRepository } from '../connection';
import type { Repositories } from '../repositories';

const TYPING_PAUSE_MS = 300;
/** The editor gives up on a save participant that is often slow. */
const SAVE_WAIT_MS = 500;
const LONGEST_TEXT = 1024 * 1024;

/** Tells the watcher of unsaved text in files that an agent works on. Other files are never sent. */
export function registerSync(context: vscode.ExtensionContext, repositories: Repositories): void {
  const timers = new Map<vscode.TextDocument, NodeJS.Timeout>();
  const told = new WeakMap<vscode.TextDocument, WatchedRepository>();
  let known = '';
  let sending = Promise.resolve();

  async function sendNow(document: vscode.TextDocument, text: string | undefined): Promise<void> {
    const file = document.uri.fsPath;
    const repository = text === undefined ? told.get(document) : await syncedRepository(repositories, file);
    if (!repository) return;
    if (text === undefined) told.delete(document);
    else told.set(document, repository);
    await repository.call('sync_buffer', { file, text });
  }

  function send(document: vscode.TextDocument): Promise<void> {
    clearTimeout(timers.get(document));
    timers.delete(document);
    const text = document.isDirty && !document.isClosed ? document.getText() : undefined;
    if (document.uri.scheme !== 'file' || (text?.length ?? 0) > LONGEST_TEXT) return Promise.resolve();
    // The Seats view already says when a watcher is out of reach, and the save itself is still noticed.
    sending = sending.then(() => sendNow(document, text)).catch(() => {});
    return sending;
  }

  /** Text may be unsaved from before its task or repository was known, as after a reload. */
  function sendEarlierText(): void {
    const now = repositories.all.flatMap(({ root, overview }) => [root, ...overview.tasks.map(({ id }) => id)]).join();
    if (now === known) return;
    known = now;
    for (const document of vscode.workspace.textDocuments) if (document.isDirty) void send(document);
  }

  context.subscriptions.push(
    repositories.onDidChange(sendEarlierText),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme === 'file' && !timers.has(document))
        timers.set(document, setTimeout(send, TYPING_PAUSE_MS, document));
    }),
    // Text that the watcher has heard of is known as the person's, even if it is saved during an agent's command.
    vscode.workspace.onWillSaveTextDocument((event) =>
      event.waitUntil(Promise.race([send(event.document), new Promise((done) => setTimeout(done, SAVE_WAIT_MS))])),
    ),
    vscode.workspace.onDidSaveTextDocument(send),
    vscode.workspace.onDidCloseTextDocument(send),
    { dispose: () => [...timers.values()].map(clearTimeout) },
  );
}

async function syncedRepository({ all }: Repositories, file: string): Promise<WatchedRepository | undefined> {
  const holds = (folder: string): boolean => file.startsWith(folder + sep);
  const ofTask = all.find(({ overview }) => overview.tasks.some(({ worktree }) => holds(worktree)));
  const opened = all.find(({ checkout }) => holds(checkout));
  if (ofTask || !opened) return ofTask;
  const { chatsAreSynced } = await import('./setting');
  return chatsAreSynced(opened) ? opened : undefined;
}
