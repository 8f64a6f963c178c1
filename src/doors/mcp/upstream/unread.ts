import type { JSONRPCMessage } from '@modelcontextprotocol/client';

const MAX_UNREAD = 16 * 1024 * 1024;

/** The message was not sent. */
export class ServerBehindError extends Error {
  constructor() {
    super('it has yet to take the earlier ones');
  }
}

/** Bounds what waits for a server. A cancellation always goes: there is at most one for each request that went. */
export function checkRoom(unread: number, message: JSONRPCMessage): void {
  const cancels = 'method' in message && message.method === 'notifications/cancelled';
  if (unread > MAX_UNREAD && !cancels) throw new ServerBehindError();
}
