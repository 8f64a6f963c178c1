import { once, setMaxListeners } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import pino from 'pino';
import { GateError, messageOf } from '../../base/errors.js';
import { DEFAULT_PORT, DEFAULT_URL } from '../../base/loopback.js';
import type { Principal } from '../../base/types.js';
import type { OpenGate } from '../../gate/api.js';
import type { ProxyOptions } from '../proxy/index.js';
import type { SignInHelp } from './contract.js';
import { BearerTokens } from './identity/bearer.js';
import { signInLink } from './identity/console-sessions.js';
import { SignInFailures } from './identity/failures.js';
import { type IssuedToken, OwnTokens, type TokenOptions } from './identity/own-tokens.js';
import { Metrics } from './metrics.js';
import { createApp } from './request/app.js';
import { problem } from './request/replies.js';
import { ROUTES } from './routes/index.js';
import type { Service } from './service.js';

const GRACE_MS = 25_000;
const MOST_CONNECTIONS = 10_000;
/** An idle connection outlasts those of common load balancers, so that they close it first. */
const TIMEOUTS = { headersTimeout: 20_000, requestTimeout: 120_000, keepAliveTimeout: 65_000 };

export interface ServeOptions {
  /** Default 7437. With 0, any free port. */
  readonly port?: number;
  /** Default 127.0.0.1. */
  readonly host?: string;
  /** Of the JSON lines on stderr. `debug` adds one for each request. Default `warn`. */
  readonly logLevel?: 'debug' | 'info' | 'warn' | 'error' | 'silent';
  /** Shown on the sign-in page in place of `gatelatch token`, for a gate whose store that command would not find. */
  readonly signInHelp?: SignInHelp;
}

export interface RunningServer {
  /** Where it listens. */
  readonly url: string;
  token(options: TokenOptions): Promise<IssuedToken>;
  /** A one-time link to the console, for a person whose roles hold `approver` or `auditor`. */
  signInLink(person: Principal): Promise<string>;
  /** Waiting calls answer `pending`, streams end, and running requests finish. The gate stays open. */
  close(): Promise<void>;
}

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen(port, host), 'listening');
  } catch (error) {
    const isTaken = (error as NodeJS.ErrnoException).code === 'EADDRINUSE';
    const cause = isTaken ? 'the port is in use; choose another' : messageOf(error);
    throw new GateError('listen_failed', `cannot listen on ${host}, port ${port}: ${cause}`);
  }
  const bound = server.address() as AddressInfo;
  const address = { '0.0.0.0': '127.0.0.1', '::': '::1' }[bound.address] ?? bound.address;
  return `http://${isIPv6(address) ? `[${address}]` : address}:${bound.port}`;
}

async function drain(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  // A stream that ends now leaves its connection idle only afterwards.
  const sweeper = setInterval(() => server.closeIdleConnections(), 50);
  const deadline = setTimeout(() => server.closeAllConnections(), GRACE_MS);
  await closed;
  clearInterval(sweeper);
  clearTimeout(deadline);
}

/** Serves a gate: the HTTP API, `/mcp`, `/proxy` and the console. It also follows changes to the gate's policy file. */
export async function startServer(
  gate: OpenGate,
  options: ServeOptions = {},
  proxyOptions?: ProxyOptions,
): Promise<RunningServer & { proxyWasUsed(): boolean }> {
  const { host = '127.0.0.1', port = DEFAULT_PORT, logLevel = 'warn' } = options;
  const log = pino({ level: logLevel }, process.stderr);
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const tokens = new OwnTokens(gate);
  const service: Service = {
    gate,
    log,
    tokens,
    bearer: new BearerTokens(gate, tokens),
    failures: new SignInFailures(gate, log),
    metrics: new Metrics(gate),
    policy: await gate.policyWatcher(log),
    stopping: stop.signal,
    signInHelp: options.signInHelp,
    proxyOptions,
  };
  const errorHandler = (): Response =>
    problem(new GateError('invalid_input', "the request's host or path is malformed"));
  const server = createServer(TIMEOUTS, getRequestListener(createApp(service, ROUTES).fetch, { errorHandler }));
  server.maxConnections = MOST_CONNECTIONS;

  async function close(): Promise<void> {
    stop.abort();
    await Promise.all([drain(server), service.mcp?.then((endpoint) => endpoint.close()), service.policy.close()]);
    await (await service.proxy)?.close();
    log.info('stopped');
  }

  let url: string;
  try {
    await service.policy.start();
    url = await listen(server, host, port);
  } catch (error) {
    await service.policy.close();
    throw error;
  }
  log.info({ url, policyHash: gate.policy.hash }, 'listening');
  const { notify, server: settings } = gate.policy.document;
  if (notify?.channels && !(notify.consoleUrl ?? settings?.url) && url !== DEFAULT_URL)
    log.warn({ url }, 'links in notifications lead to the default port; set `server.url` to this service');
  let closing: Promise<void> | undefined;
  return {
    url,
    proxyWasUsed: () => service.proxy !== undefined,
    token: (tokenOptions) => tokens.issue(tokenOptions),
    signInLink: (person) => signInLink(gate, new URL(gate.policy.document.server?.url ?? url).origin, person),
    close() {
      closing ??= close();
      return closing;
    },
  };
}
