import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Seat as SeatHandle } from '../../../agents/agent';
import { type SeatEndpoint, serveSeats } from '../../../agents/tool-server';
import { PairWatchError } from '../../../core/errors';
import type { Seat } from '../../../core/state';
import type { LiveSeat } from '../live';
import type { Connections, SeatTool, Watcher } from '../workflow';
import { secretsOf, withoutSecrets } from './secrets';

const JOIN_TIMEOUT_MS = 20_000;
/** Their input goes into the journal, and from there into reviews, commits and receipts. */
const RECORDED_TOOLS = ['report', 'ask', 'plan'];

export class SeatConnections implements Connections {
  port = 0;
  private readonly seats = new Map<string, LiveSeat>();

  constructor(private readonly watcher: Watcher) {}

  async listen(): Promise<void> {
    const { credentials } = this.watcher;
    const seatFor = (token: string): SeatEndpoint | undefined => this.endpoint(credentials.seatOf(token));
    const server = await serveSeats({ port: credentials.port, seatFor }).catch((error: NodeJS.ErrnoException) => {
      if (error.code !== 'EADDRINUSE') throw error;
      return serveSeats({ seatFor });
    });
    this.port = server.port;
    credentials.port = server.port;
  }

  live(seat: Seat): LiveSeat {
    const live = this.seats.get(seat.id) ?? { tools: new Map(), inOrder: pLimit(1), lastActiveAt: Date.now() };
    this.seats.set(seat.id, live);
    return live;
  }

  forget(seat: Seat): void {
    this.seats.delete(seat.id);
  }

  handle(seat: Seat, signal = AbortSignal.timeout(JOIN_TIMEOUT_MS)): Promise<SeatHandle> {
    return this.watcher.store.until(() => this.live(seat).handle, signal);
  }

  async callTool(seat: Seat, name: string, input: unknown, callId: string = randomUUID()): Promise<string> {
    const tool = this.toolsOf(seat).find((each) => each.name === name);
    if (!tool) throw new PairWatchError('input', `There is no tool "${name}".`);
    const kept = RECORDED_TOOLS.includes(name) ? withoutSecrets(input, secretsOf(this.watcher, seat)) : input;
    return tool.call(this.watcher, seat, kept, callId);
  }

  private toolsOf(seat: Seat): SeatTool[] {
    const task = this.watcher.task(seat.task);
    return this.watcher.workflows
      .flatMap(({ tools = [] }) => tools)
      .filter(({ offeredTo }) => offeredTo?.(task, seat) ?? true);
  }

  private endpoint(id: string | undefined): SeatEndpoint | undefined {
    const seat = this.watcher.state.seats.get(id ?? '');
    if (!seat || seat.process === 'gone') return undefined;
    return {
      tools: this.toolsOf(seat),
      callTool: async (name, input, callId) => {
        // What the person typed while no watcher ran comes first, or it would be taken as the answer to this call.
        await this.handle(seat).catch(() => {});
        return this.callTool(seat, name, input, callId);
      },
      // A seat that never joins has its own failure recorded.
      toolsListed: (launch) =>
        void this.handle(seat).then(
          (handle) => handle.toolsListed(launch),
          () => {},
        ),
      hook: async (payload, signal) => (await this.handle(seat, signal)).hook(payload, signal),
    };
  }
}
