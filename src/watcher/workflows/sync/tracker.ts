import { basename, dirname, join } from 'node:path';
import { describeError } from '../../../core/errors';
import { type GitContext, gitList } from '../../../system/git';
import { type Author, Authors, authors, eventsArrived } from './authors';
import { allFilesOf, Contents, isSameText, type Listings, readVersion, type Version, versionOf } from './contents';
import { FolderWatch } from './folder-watch';
import { Ignored } from './ignored';
import { KnownFiles } from './known-files';
import { loadMemory, type Memory, saveMemory } from './memory';
import { type Change, isOthers, Queue } from './queue';

export interface TrackerOptions {
  /** Its folder is the one that is tracked, with no link in its path. */
  git: GitContext;
  /** Our own folder for what must survive a restart. */
  store: string;
  listings: Listings;
  /** The commit that the folder is on. */
  base: string;
  ignore: string[];
  debounceMs: number;
  /** Differs once the watcher has rewritten files here. */
  epoch(): string;
  /** Whether an agent may have written since then, while nobody was tracking. */
  agentActedSince(time: number): Promise<boolean>;
  changed?(changes: Change[], time: number): Promise<void>;
  failed(error: unknown): void;
}

type Batch = Map<string, { author: Author; version?: Version }>;

/** So many files are read the moment their writer is done, before anyone else can change them. */
const READ_AT_ONCE = 100;
const SAVE_DELAY_MS = 1000;

/** Follows the files of one folder, tells who changed each, and queues the person's changes for every session there. */
export class Tracker {
  readonly folder: string;
  readonly authors: Authors;
  readonly contents: Contents;
  readonly queues: Map<string, Queue>;
  /** Why it has stopped, if it has. */
  problem?: string;
  private base: string;
  private readonly known: KnownFiles;
  /** Unsaved text that was queued, and the version on disk that it lay over. */
  private readonly buffers: Map<string, { id: string; over?: string }>;
  private readonly ignored: Ignored;
  private readonly watch: FolderWatch;
  private touched = new Map<string, Author>();
  private work: Promise<void> = Promise.resolve();
  /** The part of `work` that may add to a queue. */
  private news: Promise<void> = this.work;
  private debounce?: NodeJS.Timeout;
  private saving?: NodeJS.Timeout;
  private state: 'starting' | 'running' | 'closed' = 'starting';

  constructor(private readonly options: TrackerOptions) {
    const { git, store } = options;
    const memory = loadMemory(join(store, 'memory.json'));
    this.folder = git.cwd;
    this.base = memory?.base ?? options.base;
    this.known = new KnownFiles(new Map(memory?.overlay));
    this.buffers = new Map(memory?.buffers);
    this.queues = new Map(memory?.queues.map(([session, changes]) => [session, new Queue(changes)]));
    this.contents = new Contents(join(store, 'contents'), git);
    this.ignored = new Ignored(git, options.ignore);
    this.authors = new Authors(this.folder, () => this.flush());
    this.authors.follow(memory?.background ?? []);
    this.watch = new FolderWatch(
      this.folder,
      (paths) => this.ignored.without(paths),
      (path) => this.touch(path),
    );
    this.enqueue(true, () => this.catchUp(memory));
  }

  queueOf(session: string): Queue {
    const queue = this.queues.get(session) ?? new Queue();
    this.queues.set(session, queue);
    return queue;
  }

  /** Resolves once the queues hold every change so far. With none, that takes no process and no file. */
  async settle(): Promise<void> {
    await eventsArrived();
    if ([...this.touched.values()].some((author) => isOthers(author))) this.flush();
    await this.news;
  }

  /** Resolves once the agents' own changes are taken in too. */
  async idle(): Promise<void> {
    await eventsArrived();
    this.flush();
    await this.work;
  }

  /** Those of these files that changed with no event that we follow, as through a hard link or after being ignored. */
  changedUnseen(paths: string[]): string[] {
    return paths.filter((path) => readVersion(join(this.folder, path)).id !== this.known.get(path));
  }

  /** Takes the editor's unsaved text of a file, or none once that is saved or discarded. */
  async setBuffer(path: string, text: string | undefined): Promise<void> {
    await this.idle();
    await this.enqueue(true, async () => {
      const [buffer, over] = [this.buffers.get(path), this.known.get(path)];
      if (text === undefined) {
        if (buffer && this.buffers.delete(path))
          this.tell({ path, author: 'person', before: buffer.id, after: buffer.over });
      } else if ((await this.ignored.without([path])).length > 0) {
        const version = versionOf(Buffer.from(text));
        await this.contents.keep(version);
        const before = buffer?.id ?? over;
        if (isSameText(before, version)) return;
        this.buffers.set(path, { id: version.id, over: buffer ? buffer.over : over });
        this.tell({ path, author: 'person', before, after: version.id, unsaved: true });
      }
      this.save();
    });
  }

  save(): void {
    clearTimeout(this.saving);
    this.saving = undefined;
    if (this.state !== 'running') return;
    saveMemory(join(this.options.store, 'memory.json'), {
      at: Date.now(),
      base: this.base,
      overlay: [...this.known.overlay],
      buffers: [...this.buffers],
      queues: [...this.queues].map(([session, queue]) => [session, queue.all]),
      busy: this.authors.busy || this.touched.size > 0,
      background: [...this.authors.background],
      epoch: this.options.epoch(),
    });
  }

  async close(): Promise<void> {
    this.watch.close();
    await this.idle();
    this.save();
    this.state = 'closed';
  }

  private async catchUp(memory: Memory | undefined): Promise<void> {
    const { git, base, listings, epoch, agentActedSince } = this.options;
    const began = Date.now();
    const queued = [...this.queues.values()].flatMap(({ all }) => all.flatMap(({ before, after }) => [before, after]));
    const buffered = [...this.buffers.values()].flatMap(({ id, over }) => [id, over]);
    await this.contents.keepOnly(new Set([...queued, ...buffered, ...[...this.known.overlay.values()].map(String)]));
    await this.watch.add('');
    const [committed, changed, untracked] = await Promise.all([
      allFilesOf(git, this.base, listings),
      gitList(git, ['diff-index', '-z', '--name-only', '--ignore-submodules', this.base]),
      gitList(git, ['ls-files', '-z', '--others', '--exclude-standard']),
    ]);
    this.known.load(committed);
    let author: Author = 'watcher';
    if (memory) {
      const wasQuiet = !memory.busy && memory.background.length === 0 && memory.epoch === epoch();
      author = wasQuiet && !(await agentActedSince(memory.at)) ? 'person' : 'unsure';
    }
    const files = [...changed, ...untracked, ...this.known.overlay.keys()].filter((path) => !path.endsWith('/'));
    await this.absorb(new Map(files.map((path) => [path, { author }])), began);
    if (this.base !== base) this.known.rebase(await allFilesOf(git, base, listings));
    this.base = base;
    this.state = 'running';
    this.save();
  }

  private touch(path: string): void {
    this.authors.noteEditorFile(path);
    if (this.ignored.has(path)) return;
    const seen = [this.authors.of(path), this.touched.get(path)];
    this.touched.set(path, authors.find((author) => seen.includes(author)) ?? 'unsure');
    clearTimeout(this.debounce);
    this.debounce = setTimeout(() => this.flush(), this.options.debounceMs);
  }

  private flush(): void {
    clearTimeout(this.debounce);
    const batch: Batch = new Map();
    for (const [path, author] of this.touched)
      batch.set(path, {
        author,
        version: batch.size < READ_AT_ONCE ? readVersion(join(this.folder, path)) : undefined,
      });
    this.touched = new Map();
    const now = Date.now();
    // A save of text that the editor has announced is the person's, even during a command.
    const isNews = [...batch].some(([path, { author }]) => isOthers(author) || this.buffers.has(path));
    void this.enqueue(isNews, async () => {
      await this.absorb(await this.withFolderContents(batch), now);
      this.saving ??= setTimeout(() => void this.enqueue(false, async () => this.save()), SAVE_DELAY_MS);
    });
  }

  /** A folder that comes, goes or moves raises one event, and none for its files. */
  private async withFolderContents(batch: Batch): Promise<Batch> {
    const whole: Batch = new Map();
    for (const [path, { author, version }] of batch) {
      const { isFolder } = version ?? readVersion(join(this.folder, path));
      const inside = [...this.known.below(path)];
      if (!isFolder && inside.length > 0) this.watch.remove(path);
      if (isFolder && (await this.ignored.without([path])).length > 0) {
        for (const file of await this.watch.add(path)) inside.push(file);
      }
      for (const file of inside) whole.set(file, { author });
      if (basename(path) === '.gitignore') {
        this.ignored.forget();
        await this.watch.add(path === '.gitignore' ? '' : dirname(path));
      }
    }
    return new Map([...whole, ...batch]);
  }

  private async absorb(batch: Batch, takenAt: number): Promise<void> {
    const possible = [...batch].filter(([path, { version }]) => !version || version.id !== this.known.get(path));
    const changes: Change[] = [];
    for (const path of await this.ignored.without(possible.map(([path]) => path))) {
      const { author: toucher = 'unsure', version: early } = batch.get(path) ?? {};
      const version = early ?? readVersion(join(this.folder, path));
      const [before, after, buffer] = [this.known.get(path), version.id, this.buffers.get(path)];
      if (before === after) continue;
      await this.contents.keep(version);
      this.known.set(path, after);
      const changedAgain = !early && toucher === 'person' && (version.changedAt ?? 0) > takenAt + 1;
      const isSave = buffer !== undefined && isSameText(buffer.id, version);
      const author = isSave ? 'person' : changedAgain ? 'unsure' : toucher;
      if (author !== 'agent' && author !== 'watcher' && isSameText(before, version)) continue;
      changes.push({ path, author, before, after });
      const wasShown = author === 'person' && buffer?.over === before ? buffer?.id : undefined;
      if (author === 'person') this.buffers.delete(path);
      if (wasShown && isSave) for (const queue of this.queues.values()) queue.markSaved(path);
      else this.tell({ path, author, before: wasShown ?? before, after });
    }
    if (changes.length > 0) await this.options.changed?.(changes, takenAt);
    if (changes.some(({ author }) => isOthers(author))) this.save();
  }

  private tell(change: Change): void {
    for (const queue of this.queues.values()) queue.add(change);
  }

  private enqueue(isNews: boolean, step: () => Promise<void>): Promise<void> {
    this.work = this.work
      .then(() => (this.state === 'closed' ? undefined : step()))
      .catch((error) => {
        this.state = 'closed';
        this.watch.close();
        this.problem = describeError(error);
        this.options.failed(error);
      });
    if (isNews) this.news = this.work;
    return this.work;
  }
}
