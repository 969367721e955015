import type { FSWatcher } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { logError } from '../../system/log';
import { endProcessTree, isAlive } from '../../system/processes';
import { captureScreen, endSession, findPane, type Pane, sendKeys, watchPaneExit } from '../../system/tmux';
import type { Message, Seat, SeatEvent, SeatHost, SeatSpec } from '../agent';
import { describeExit } from '../program';
import { startFolder } from '../start-folder';
import { Activity } from './activity';
import { DelayedActions } from './delayed-actions';
import { Dialogs } from './dialogs';
import { type LaunchRecord, readLaunch, seatFiles, writeJson } from './files';
import { FirstPrompt } from './first-prompt';
import { Hooks } from './hooks';
import { Inbox } from './inbox';
import { dismissLimitDialog } from './limit-dialog';
import { Prompts } from './prompts';
import { SessionFollower } from './session-follower';
import { SessionRecord } from './session-record';
import { watchStartup } from './startup';
import { followLimits } from './status-line';
import { configFolder } from './user-settings';

/** Long enough for the transcript and the hook program to explain a change of status. */
const SETTLE_MS = 700;
const UNEXPLAINED_MS = 5000;
/** Claude Code gives up on an MCP server well within this. */
const CONNECT_MS = 30_000;
/** The person's own SessionStart hooks hold the first prompt too. */
const DROPPED_MS = 20_000;
/** The others have no id, and tell only of the moment. */
const REPLAYED = ['session', 'human-typed', 'message-delivered', 'prompt-closed'];

export class ClaudeSeat implements Seat {
  private readonly launch: LaunchRecord;
  private readonly inbox: Inbox;
  private readonly firstPrompt: FirstPrompt;
  private readonly prompts: Prompts;
  private readonly activity: Activity;
  private readonly dialogs: Dialogs;
  private readonly hooks: Hooks;
  private readonly record: SessionRecord;
  private readonly follower: SessionFollower;
  private readonly saveLaunch: () => void;
  private readonly delayed = new DelayedActions(async () => {
    await this.follower.catchUp();
    this.record.refresh();
    this.review();
  });
  private stopWatchingExit: (() => void) | undefined;
  private limits: FSWatcher | undefined;
  private phase: 'replaying' | 'starting' | 'ready' | 'closed' = 'replaying';
  private hasSession = false;

  constructor(
    private readonly spec: SeatSpec,
    private readonly host: SeatHost,
    private readonly pane: Pane,
  ) {
    const files = seatFiles(spec.privateDir);
    const emit = (event: SeatEvent): void => this.emit(event);
    const launch = readLaunch(files);
    this.launch = launch;
    this.saveLaunch = () => writeJson(files.launch, launch);
    this.inbox = new Inbox(files, () => this.follower.catchUp());
    this.firstPrompt = new FirstPrompt(files, launch);
    this.prompts = new Prompts(files.replies, emit);
    this.activity = new Activity(startFolder(spec), this.inbox, this.prompts, emit);
    this.record = new SessionRecord(join(configFolder(spec.env), 'sessions'), () => this.review());
    const { activity, inbox, firstPrompt, saveLaunch } = this;
    this.hooks = new Hooks({ spec, host, activity, inbox, firstPrompt, turnRecorded: () => this.turnRecorded() });
    const giveUp = (reason: string): Promise<void> => this.exit(reason);
    this.dialogs = new Dialogs({ socket: spec.tmuxSocket, pane, launch, saveLaunch, emit, giveUp });
    this.follower = new SessionFollower(files.hookLog, {
      session: (hook, { session_id: id, transcript_path: transcript, model }) => {
        inbox.open(hook);
        activity.newSession();
        this.record.follow(hook.cliPid);
        emit({ type: 'session', id, transcript, model, effort: spec.candidate.effort });
      },
      request: (hook, payload) => {
        this.prompts.add(hook, payload);
        this.review();
      },
      fact: (read, past) => {
        if (past) return activity.recall(read);
        const fact = firstPrompt.interpret(read);
        if (!fact) return;
        activity.learn(fact);
        if (fact.kind === 'failure') setImmediate(() => this.review());
      },
      caughtUp: () => {
        this.hasSession = true;
        this.review();
      },
    });
  }

  /** Claude Code connects to its tools once, after the start-up dialogs. */
  get mayLackTools(): boolean {
    return !this.launch.toolsListedAt && (this.hasSession || !this.dialogs.isOpen);
  }

  /** Reads what has happened since the launch. */
  replay(): Promise<void> {
    return this.follower.catchUp();
  }

  /** Tells what is true now, and from then on what happens. */
  goLive(): void {
    this.prompts.closeVanished(this.record.status);
    this.phase = 'starting';
    this.checkReady();
    this.activity.announce();
    this.prompts.announce();
    this.stopWatchingExit = watchPaneExit(this.spec.tmuxSocket, this.pane, () => void this.exit().catch(logError));
    this.limits = followLimits(seatFiles(this.spec.privateDir).status, (windows) =>
      this.emit({ type: 'limits', windows }),
    );
    watchStartup({
      dialogs: this.dialogs,
      look: () => captureScreen(this.spec.tmuxSocket, this.pane),
      progress: () =>
        this.phase === 'starting'
          ? { hasSession: this.hasSession, hasTools: Boolean(this.launch.toolsListedAt) }
          : undefined,
    }).catch(logError);
    this.review();
  }

  async deliver(message: Message): Promise<void> {
    if (this.inbox.wasDelivered(message.id)) return this.emit({ type: 'message-delivered', id: message.id });
    if (this.firstPrompt.release(message)) return this.review();
    if (this.record.status === 'waiting' && !this.activity.turns.current)
      await dismissLimitDialog(this.spec.tmuxSocket, this.pane);
    await this.inbox.send(message);
  }

  async answer(promptId: string, answers: string[]): Promise<void> {
    if (this.phase === 'closed') return;
    this.prompts.answer(promptId, answers);
    await this.dialogs.answer(promptId, answers);
    this.review();
  }

  async interrupt(): Promise<void> {
    // On an idle seat, Esc would reach the person's draft.
    this.record.refresh();
    if (this.activity.turns.current && !this.resting) await sendKeys(this.spec.tmuxSocket, this.pane, ['Escape']);
  }

  async hook(payload: unknown): Promise<unknown> {
    const output = await this.hooks.answer(payload);
    this.review();
    return output;
  }

  toolsListed(launch: string | undefined): void {
    if (this.phase === 'closed' || launch !== this.launch.id) return;
    this.launch.toolsListedAt = Date.now();
    this.saveLaunch();
    this.review();
  }

  async stop(): Promise<void> {
    this.activity.tellUsage();
    this.detach();
    await endSession(this.spec.tmuxSocket, this.spec.id);
  }

  detach(): void {
    this.phase = 'closed';
    this.stopWatchingExit?.();
    this.limits?.close();
    this.follower.close();
    this.record.close();
    this.inbox.close();
    this.delayed.clear();
  }

  private get resting(): boolean {
    return this.record.status === 'idle' || this.record.status === 'shell';
  }

  private emit(event: SeatEvent): void {
    if (this.phase === 'closed' || (this.phase === 'replaying' && !REPLAYED.includes(event.type))) return;
    this.host.emit(event);
    // The transcript may be the last to speak.
    if (event.type === 'turn-started' || event.type === 'tool-call-missed') setImmediate(() => this.review());
  }

  private checkReady(): void {
    if (this.phase !== 'starting' || !this.hasSession || !this.launch.toolsListedAt) return;
    this.phase = 'ready';
    this.dialogs.close();
    this.emit({ type: 'ready' });
  }

  /** Runs after every sign of change, and sets a timer only for what is still unexplained. */
  private review(): void {
    this.checkReady();
    if (this.phase === 'closed' || this.phase === 'replaying') return;
    this.reviewTurn();
    this.reviewDialogs();
    this.reviewFirstPrompt();
    const cutOff = this.hasSession && (this.launch.toolsListedAt ?? 0) <= this.activity.droppedAt;
    this.delayed.when('cut off', cutOff && !this.activity.turns.current && !this.dialogs.isOpen, CONNECT_MS, () =>
      this.exit(
        "Claude Code has no connection to Pair Watch's tools, so it was stopped. Resume it to go on. If this happens at every start, look at allowedMcpServers and deniedMcpServers in its settings.",
      ),
    );
  }

  private reviewTurn(): void {
    const { turns, hasOpenCalls } = this.activity;
    // A failure waits for the transcript, which alone tells when a usage limit ends.
    const completed = turns.current?.ending?.outcome === 'completed' && turns.current.recorded;
    if (this.resting && completed && !hasOpenCalls) turns.end();
    // After a failure it may stay at a dialog of its own.
    const stopped = this.resting || turns.current?.ending?.outcome === 'failed';
    const quiet = turns.current ? stopped : this.record.status === 'idle';
    const over = quiet ? (turns.current ?? turns.paused) : undefined;
    // Esc before the model's first word may leave no record, so silence must count too, but only a long one.
    const failure = over?.ending?.outcome === 'failed' ? over.ending.failure : undefined;
    const explained = over?.ending && (failure?.cause !== 'quota' || failure.resetsAt);
    const waitMs = explained ? SETTLE_MS : UNEXPLAINED_MS;
    this.delayed.when('turn over', over && `${over.id} ${!turns.current} ${waitMs}`, waitMs, () =>
      this.activity.settle(),
    );
  }

  private reviewFirstPrompt(): void {
    const { isDue, message } = this.firstPrompt;
    const dropped = isDue && message && this.resting && !this.activity.turns.current;
    this.delayed.when('first prompt dropped', dropped, DROPPED_MS, async () => {
      this.firstPrompt.abandon();
      if (message) await this.inbox.send(message);
    });
  }

  private reviewDialogs(): void {
    const { prompts, dialogs } = this;
    const { status } = this.record;
    prompts.noteStatus(status);
    const open = prompts.open.map(({ id }) => id).join();
    this.delayed.when('prompts open', open && `${status} ${open}`, SETTLE_MS, () => prompts.closeVanished(status));
    // Between turns, an open dialog is the person's own doing.
    const blocked = status === 'waiting' && this.activity.turns.current !== undefined && !open;
    if (this.phase === 'ready' && !blocked) dialogs.close();
    this.delayed.when('blocked', blocked && !dialogs.isOpen, UNEXPLAINED_MS, async () =>
      dialogs.showUnknown('permission', await captureScreen(this.spec.tmuxSocket, this.pane)),
    );
  }

  private async turnRecorded(): Promise<void> {
    const deadline = Date.now() + 1000;
    await this.follower.catchUp();
    while (this.activity.turns.current && !this.activity.turns.current.recorded && Date.now() < deadline) {
      await sleep(20);
      await this.follower.catchUp();
    }
  }

  /** `reason` is given when we end the CLI ourselves. */
  private async exit(reason?: string): Promise<void> {
    const { tmuxSocket, id } = this.spec;
    this.stopWatchingExit?.();
    const pane = await findPane(tmuxSocket, id);
    const lastScreen = pane ? await captureScreen(tmuxSocket, pane, 20) : '';
    // With its tmux server gone, the CLI may still be running.
    if (!pane?.dead || !isAlive(this.pane.pid)) await endProcessTree(this.pane.pid);
    await this.follower.catchUp();
    this.activity.tellUsage();
    this.emit({ type: 'exited', reason: reason ?? describeExit('claude', pane), lastScreen });
    this.detach();
  }
}
