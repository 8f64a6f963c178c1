import { Client, type ClientCapabilities, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import { messageOf } from '../../../base/errors.js';
import { AS_SENT, type Era, type Fields, IDENTITY, ignore, type Message, type Pace } from '../protocol.js';
import { ChildTransport } from './child.js';
import { needsSignIn, remoteTransport, scopeAdvice, signInAdvice, statusOf } from './remote.js';
import type { UpstreamSpec } from './spec.js';

/** `npx` may have to fetch the server first. */
const START_MS = 120_000;
/** Some legacy servers never answer the modern era's first request. */
const PROBE_MS = 3000;
const MODERN_REVISION = '2026-07-28';
const LIST_LIMITS = { pages: 10_000, items: 100_000, milliseconds: 60_000 };

export interface ConnectOptions {
  /** The state folder, for OAuth tokens. */
  readonly home: string;
  /** The era to try first. */
  readonly era: Era;
  readonly capabilities: ClientCapabilities;
  /** Aborting gives up the attempt. */
  readonly signal?: AbortSignal;
  readonly pace?: Pace;
  onRequest?(request: Message, signal: AbortSignal): Promise<Fields>;
  onNotification?(notification: Message): void;
  /** Told once, when a connection that was made has ended. */
  onEnd?(cause: string): void;
}

type Negotiation = 'legacy' | 'auto' | { pin: string };

/** Starts or reaches a server, in whichever era it speaks. The error says why it could not. */
export async function connect(spec: UpstreamSpec, options: ConnectOptions): Promise<Client> {
  const { protocol = 'auto', type } = spec.settings;
  const modern = { pin: MODERN_REVISION };
  if (protocol !== 'auto' || type === 'sse') return attempt(spec, options, protocol === 'modern' ? modern : 'legacy');
  try {
    return await attempt(spec, options, options.era === 'modern' ? 'auto' : 'legacy');
  } catch (error) {
    const { cause } = error as Error;
    const wrongEra = cause instanceof ProtocolError || [400, 404, 405].includes(statusOf(cause) ?? 0);
    // Some legacy servers exit on the modern era's first request.
    const mayHaveExited = options.era === 'modern' && spec.settings.command !== undefined;
    if (options.signal?.aborted || !(wrongEra || mayHaveExited)) throw error;
    // Some clients' files do not say that a server uses the older HTTP transport.
    const overSse = { ...spec, settings: { ...spec.settings, type: 'sse' as const } };
    return attempt(spec, options, wrongEra ? modern : 'legacy')
      .catch(() => (spec.settings.url && !type ? attempt(overSse, options, 'legacy') : Promise.reject(error)))
      .catch(() => Promise.reject(error));
  }
}

async function attempt(spec: UpstreamSpec, options: ConnectOptions, mode: Negotiation): Promise<Client> {
  const { settings } = spec;
  let ending: string | undefined;
  const transport: Transport = settings.url
    ? remoteTransport(settings, options.home, options.pace)
    : new ChildTransport(settings, options.pace, (cause) => {
        ending ??= cause;
      });
  const timeoutMs = mode === 'auto' && !settings.url ? PROBE_MS : START_MS;
  const client = new Client(IDENTITY, {
    capabilities: options.capabilities,
    versionNegotiation: { mode, probe: { timeoutMs } },
  });
  const { onRequest, onNotification, signal } = options;
  if (onRequest) client.fallbackRequestHandler = (request, { mcpReq }) => onRequest(request, mcpReq.signal);
  client.fallbackNotificationHandler = async (notification) => onNotification?.(notification);
  // Lets a list come as it was sent, so that one malformed tool does not invalidate the others.
  client.acceptResultType('tools/list', 'complete');

  const giveUp = (): void => void transport.close().catch(ignore);
  signal?.addEventListener('abort', giveUp);
  try {
    await client.connect(transport, { timeout: START_MS, signal });
  } catch (error) {
    const problem = ending ?? scopeAdvice(spec, options.home, error) ?? failureOf(spec, error);
    await transport.close().catch(ignore);
    throw new Error(problem, { cause: error });
  } finally {
    signal?.removeEventListener('abort', giveUp);
  }
  client.onclose = () => options.onEnd?.(ending ?? 'lost its connection');
  return client;
}

function failureOf(spec: UpstreamSpec, error: unknown): string {
  const { settings } = spec;
  if (needsSignIn(error)) return `asks for credentials: ${signInAdvice(spec)}`;
  const { code, cause } = error as NodeJS.ErrnoException;
  if (code === 'ENOENT')
    return `could not start: there is no program \`${settings.command}\` in \`${settings.cwd}\` or on the PATH`;
  return `could not be reached: ${messageOf(error).slice(0, 500)}${cause ? ` (${messageOf(cause)})` : ''}`;
}

/** Every page of a list. `key` names the field that holds the items. */
export async function listAll(client: Client, method: string, key: string): Promise<unknown[]> {
  const items: unknown[] = [];
  const cursors = new Set<unknown>();
  const signal = AbortSignal.timeout(LIST_LIMITS.milliseconds);
  let params: Fields | undefined;
  while (cursors.size < LIST_LIMITS.pages && items.length <= LIST_LIMITS.items) {
    const { [key]: page, nextCursor } = await client.request({ method, params }, AS_SENT, { signal });
    if (!Array.isArray(page)) throw new Error(`its answer to \`${method}\` has no \`${key}\``);
    for (const item of page) items.push(item);
    if (typeof nextCursor !== 'string' || cursors.has(nextCursor)) return items;
    cursors.add(nextCursor);
    params = { cursor: nextCursor };
  }
  throw new Error(`its answer to \`${method}\` runs past ${LIST_LIMITS.pages} pages or ${LIST_LIMITS.items} items`);
}
