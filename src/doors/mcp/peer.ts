import type { Server } from '@modelcontextprotocol/server';
import type { Peer } from './context.js';
import { askBySending } from './exchange.js';
import { type Era, ignore } from './protocol.js';

const MAX_EARLY_LOGS = 100;

/**
 * A client with a connection of its own. Servers start before it has finished its handshake, so their requests and log
 * lines wait until `open` is called. Notices of changes are dropped until then: it has listed nothing yet.
 */
export function connectedPeer(era: Era): Peer & { open(server: Server): void } {
  let server: Server | undefined;
  let onOpen: (server: Server) => void = ignore;
  const opened = new Promise<Server>((resolve) => {
    onOpen = resolve;
  });
  let earlyLogs = 0;
  const peer = {
    open(given: Server): void {
      server = given;
      onOpen(given);
    },
    notify: (notification) => void server?.notification(notification).catch(ignore),
  } satisfies Peer & Record<'open', unknown>;
  if (era === 'modern') return peer;
  return {
    ...peer,
    log(level, data, logger) {
      if (!server && ++earlyLogs > MAX_EARLY_LOGS) return;
      opened
        .then((ready) => ready.sendLoggingMessage({ level, data, logger }, ready.transport?.sessionId))
        .catch(ignore);
    },
    async ask(requests, signal) {
      const ready = await opened;
      return askBySending(ready.request.bind(ready), requests, signal);
    },
  };
}
