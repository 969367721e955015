import type { Socket } from 'node:net';
import {
  createMessageConnection,
  type MessageConnection,
  SocketMessageReader,
  SocketMessageWriter,
} from 'vscode-jsonrpc/node';

export function rpcOver(socket: Socket): MessageConnection {
  const reader = new SocketMessageReader(socket);
  // If the socket closes in mid-message, this timer renews itself for ever and the process never exits.
  reader.partialMessageTimeout = 0;
  return createMessageConnection(reader, new SocketMessageWriter(socket));
}
