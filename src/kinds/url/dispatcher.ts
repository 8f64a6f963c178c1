import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { buildConnector, Dispatcher } from 'undici';
import { GateError } from '../../base/errors.js';
import { proxyFor } from '../../base/proxy.js';
import { tunnel } from '../../base/tunnel.js';
import type { Objection } from '../../base/types.js';
import type { UrlSettings } from '../../policy/schema/urls.js';
import { hostOf } from './hosts.js';
import { createUrlKind, portOf, type UrlKind } from './index.js';

export interface Network {
  /** Gives every address of a host name. Default: the system's resolver. */
  readonly resolve?: (hostname: string) => Promise<readonly string[]>;
  /** Connects to one of the vetted addresses. It never sees a name. Default: TCP, to the first that answers. */
  readonly dial?: (addresses: readonly string[], port: number) => Promise<Socket>;
  /** Behind a proxy, gives it the name instead of a vetted address. The proxy must then refuse internal addresses. */
  readonly proxyResolves?: boolean;
}

/** The keys of the policy's `urls` section, and the network to use. */
export type SafeDispatcherOptions = UrlSettings & Network;

const CONNECT_TIMEOUT_MS = 10_000;

async function resolveBySystem(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}

async function dialTcp(addresses: readonly string[], port: number): Promise<Socket> {
  const answers = addresses.map((address) => ({ address, family: isIP(address) }));
  // Node races the addresses only when it looks up a name, so it gets a stand-in name and our answers.
  const socket = connect({
    host: 'vetted.invalid',
    port,
    noDelay: true,
    autoSelectFamily: true,
    lookup: (_name, _options, done) => process.nextTick(done, null, answers),
  });
  try {
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** The proxy is asked for the vetted addresses and not for the name, which it might resolve to others. */
async function tunnelToFirst(proxy: URL, [address = '', ...others]: readonly string[], port: number): Promise<Socket> {
  try {
    return await tunnel(proxy, address, port);
  } catch (error) {
    if (others.length === 0) throw error;
    return tunnelToFirst(proxy, others, port);
  }
}

function refuseOn(objection: Objection | undefined): void {
  if (objection) throw new GateError(objection.code, objection.message);
}

function unresolvedHere(): never {
  const advice = 'If only the proxy resolves names, and it refuses internal addresses, set `net.proxyResolves`.';
  throw new GateError('url_unresolved', `The host did not resolve on this machine. ${advice}`);
}

/** Each origin gets connections of its own, so vetting every connection vets every redirect too. */
export async function dispatcherFor(kind: UrlKind, network: Network = {}): Promise<Dispatcher> {
  const { resolve = resolveBySystem, dial = dialTcp } = network;
  const undici = await import('undici');
  const startTls = undici.buildConnector({ timeout: CONNECT_TIMEOUT_MS });

  async function open({ protocol, hostname, port }: buildConnector.Options): Promise<Socket> {
    const url = new URL(`${protocol}//${isIP(hostname) === 6 ? `[${hostname}]` : hostname}:${port}`);
    refuseOn(kind.read(url.href).objections[0]);
    const proxy = proxyFor(url);
    if (proxy && network.proxyResolves) return tunnel(proxy, hostname, portOf(url));
    const addresses = isIP(hostname) ? [hostname] : await resolve(hostname).catch(proxy && unresolvedHere);
    if (addresses.length === 0 || !addresses.every((address) => isIP(address))) {
      throw new GateError('url_unresolved', `\`${hostname}\` did not resolve to addresses.`);
    }
    for (const address of addresses) refuseOn(kind.vetAnswer(url, address));
    // To the proxy, a loopback address would mean its own machine.
    const isLocal = addresses.some((address) => hostOf(address).addressClass === 'loopback');
    return proxy && !isLocal ? tunnelToFirst(proxy, addresses, portOf(url)) : dial(addresses, portOf(url));
  }

  return new undici.Agent({
    connect(target, done) {
      open(target)
        .then((socket) =>
          target.protocol === 'https:' ? startTls({ ...target, httpSocket: socket }, done) : done(null, socket),
        )
        .catch((error) => done(error, null));
    },
  });
}

/**
 * A dispatcher for `fetch` or undici that reaches public hosts only. It vets each address that a name resolves to,
 * and connects to those very addresses. A refusal is a `GateError`, which `fetch` gives as its error's `cause`.
 */
export function createSafeDispatcher(options: SafeDispatcherOptions = {}): Promise<Dispatcher> {
  return dispatcherFor(createUrlKind(options), options);
}
