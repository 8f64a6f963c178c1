import {
  classifyInboundRequest,
  createMcpHandler,
  INVALID_REQUEST,
  isInitializeRequest,
  PARSE_ERROR,
  Server,
} from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { GateError } from '../../base/errors.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { OpenGate } from '../../gate/api.js';
import { audienceOf } from './capabilities.js';
import { connectClient, type McpCaller } from './gateway.js';
import { HttpClients } from './http-clients.js';
import { openForApi, openLegacy, openModern } from './http-eras.js';
import { capabilitiesIn } from './peek.js';
import { type Era, IDENTITY, type Message } from './protocol.js';
import { policyUpstreams } from './upstream/spec.js';
import { parseMessage } from './wire.js';

export type McpEndpoint = Awaited<ReturnType<typeof createMcpEndpoint>>;

const SESSION_NOT_FOUND = -32_001;
const MAX_REMEMBERED_CLIENTS = 10_000;
const utf8 = new TextDecoder();

const ownerOf = ({ principal }: McpCaller): string => JSON.stringify([principal.tenant, principal.subject]);

const refusal = (status: number, code: number, message: string): Response =>
  Response.json({ jsonrpc: '2.0', id: null, error: { code, message } }, { status });

/** The gateway over Streamable HTTP, in both eras. It starts no server until a client comes. */
export async function createMcpEndpoint(gate: OpenGate) {
  const clients = new HttpClients(gate);
  // Lets the SDK refuse a malformed request without starting any server.
  const refuser = createMcpHandler(() => new Server(IDENTITY), { legacy: 'reject' });

  const lostState = new LRUCache<string, Set<string>>({ max: MAX_REMEMBERED_CLIENTS, memoMethod: () => new Set() });
  const { pool } = clients;

  const options = (caller: McpCaller, capabilities: ReturnType<typeof capabilitiesIn>, resumes = false) =>
    ({ gate, pool, caller, capabilities, resumes, specs: policyUpstreams(gate.policy), local: false }) as const;

  async function route(request: Request, caller: McpCaller, body: unknown): Promise<Response> {
    const { principal, agent, credential, session } = caller;
    const owner = ownerOf(caller);
    // A token with fewer roles, or for another agent, must not take over a client that this one opened.
    const holder = JSON.stringify([owner, principal.roles, agent, session]);

    const sessionId = request.headers.get('mcp-session-id');
    const era = eraOf(request, body);
    if (era === 'reject') return refuser.fetch(request, { parsedBody: body });
    if (sessionId !== null && era === 'legacy') {
      const client = clients.find(`${holder} ${sessionId}`);
      if (client) return (await client).handle(request, body);
      // The client will start a new session, but its conversation goes on.
      if (request.method !== 'DELETE') await (await connectClient(gate, caller, crypto.randomUUID(), true))?.();
      return refusal(404, SESSION_NOT_FOUND, 'Session not found');
    }
    if (request.method !== 'POST') return new Response(null, { status: 405, headers: { allow: 'POST' } });
    if (era === 'modern') {
      const capabilities = capabilitiesIn(body as Message);
      const key = `${holder} ${credential} ${audienceOf(capabilities)}`;
      const resumes = (body as Message).method !== 'server/discover';
      const open = () => openModern({ ...options(caller, capabilities, resumes), lostState: lostState.memo(key) });
      return (await clients.get(key, owner, open)).handle(request, body);
    }
    if (!isInitializeRequest(body))
      return refusal(400, INVALID_REQUEST, 'Bad Request: Mcp-Session-Id header is required');
    const id = crypto.randomUUID();
    const key = `${holder} ${id}`;
    const client = await clients.get(key, owner, () =>
      openLegacy(options(caller, capabilitiesIn(body)), id, () => clients.remove(key)),
    );
    const response = await client.handle(request, body);
    if (!response.ok) void clients.remove(key);
    return response;
  }

  return {
    /** Answers any request to the endpoint. The host has checked its `Host`, `Origin` and token, and read its body. */
    async handle(request: Request, bytes: Uint8Array, caller: McpCaller): Promise<Response> {
      let body: unknown;
      if (request.method === 'POST') {
        try {
          body = parseMessage(utf8.decode(bytes));
        } catch {
          return refusal(400, PARSE_ERROR, 'Parse error: the body is not JSON');
        }
      }
      try {
        await clients.followPolicy();
        return await route(request, caller, body);
      } catch (error) {
        if (!(error instanceof GateError)) throw error;
        const status = { too_many_clients: 429, store_unavailable: 503, closed: 503 }[error.code] ?? 403;
        return refusal(status, INVALID_REQUEST, error.message);
      }
    },
    /** The servers' tools, for a session of this caller's that has no MCP client. */
    async toolsFor({ principal, agent }: McpCaller): Promise<Record<string, ToolDefinition>> {
      await clients.followPolicy();
      const caller = { principal, agent };
      // It takes no MCP client's place.
      const key = `api ${ownerOf(caller)}`;
      return (await clients.get(key, key, () => openForApi(options(caller, {})))).gateway.catalog.definitions;
    },
    /** Held calls answer "pending" and keep their requests; running calls get a few seconds. Call it before the gate's. */
    close: () => clients.close(),
  };
}

function eraOf({ method, headers }: Request, body: unknown): Era | 'reject' {
  const protocolVersionHeader = headers.get('mcp-protocol-version') ?? undefined;
  return classifyInboundRequest({ httpMethod: method, protocolVersionHeader, body }).kind;
}
