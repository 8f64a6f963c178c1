import type { ClientCapabilities, LoggingLevel } from '@modelcontextprotocol/server';
import type { OpenGate } from '../../gate/api.js';
import type { Session } from '../../gate/session-api.js';
import type { McpSettings } from '../../policy/schema/mcp.js';
import type { Exchange } from './exchange.js';
import type { Era, Message, Pace } from './protocol.js';
import type { InstancePool } from './upstream/pool.js';
import type { UpstreamSpec } from './upstream/spec.js';

/** The client, outside any of its requests. */
export interface Peer {
  notify(notification: Message): void;
  /** These two exist in the legacy era only. */
  log?(level: LoggingLevel, data: unknown, logger?: string): void;
  ask?: Exchange['ask'];
}

/** What the parts of one client's gateway share. */
export interface GatewayContext {
  readonly gate: OpenGate;
  readonly session: Session;
  readonly tenant: string;
  readonly settings: McpSettings;
  /** Disabled servers count too, so that turning one off renames no other's tools. */
  readonly specs: readonly UpstreamSpec[];
  /** Absent on stdio, where there is one client. */
  readonly pool?: InstancePool;
  /** The servers that were stopped with state of this client's, until it has been told. */
  readonly lostState: Set<string>;
  readonly era: Era;
  readonly capabilities: ClientCapabilities;
  /** The client runs as the user who may approve, so its dialog can stand in for the approvals queue. */
  readonly local: boolean;
  readonly peer: Peer;
  /** On stdio, holds the servers back while the client is not reading. */
  readonly pace?: Pace;
  /** Aborts when the client has gone or the gateway stops. */
  readonly leaving: AbortSignal;
  /** Tells the user, where the model does not read it. */
  warn(text: string, exchange?: Exchange): void;
}
