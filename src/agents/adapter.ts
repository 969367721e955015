import type { Environment } from '../system/environment';
import type { Repository } from '../system/git';
import type { CliProbe, HeadlessRequest, HeadlessResult, Seat, SeatHost, SeatSpec } from './agent';
import type { ChatRoute } from './chat';
import type { Installer } from './plugin/installer';
import type { TranscriptFormat } from './transcript/format';

/** All that Pair Watch does with one CLI. What can be known without running it is in its descriptor. */
export interface Adapter {
  /** Makes no model call and never throws. */
  probe(env: Environment, repository?: Repository): Promise<CliProbe>;
  /**
   * Starts the CLI in tmux, and resolves once its pane exists; `ready` follows. With `spec.session` it continues that
   * conversation, and refuses if the history is missing. What an earlier try left running is ended first.
   */
  launch(spec: SeatSpec, host: SeatHost): Promise<Seat>;
  /**
   * Joins a seat that an earlier watcher launched, and emits what is true now: session, readiness, status, open
   * prompts, and what happened meanwhile. Resolves to undefined, with nothing left running, if the seat has gone.
   */
  reattach(spec: SeatSpec, host: SeatHost): Promise<Seat | undefined>;
  /** A fresh, read-only run with no terminal. Model errors are results; it throws only when aborted. */
  runHeadless(request: HeadlessRequest): Promise<HeadlessResult>;
  chats: ChatRoute;
  installer: Installer;
  transcripts: TranscriptFormat<unknown>;
}
