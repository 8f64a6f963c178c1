import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, isIP, type Socket } from 'node:net';
import type { buildConnector, Dispatcher } from 'undici';
import { GateError } from '../../base/errors.js';
import type { Objection } from '../../base/types.js';
import type { UrlSettings } from '../../policy/schema/urls.js';
import { createUrlKind, portOf, type UrlKind } from './index.js';

export interface Network {
  /** Gives every address of a host name. Default: the system's resolver. */
  readonly resolve?: (hostname: string) => Promise<readonly string[]>;
  /** Connects to one of the vetted addresses. It never sees a name. Default: TCP, to the first that answers. */
  readonly dial?: (addresses: readonly string[], port: number) => Promise<Socket>;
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

function refuseOn(objection: Objection | undefined): void {
  if (objection) throw new GateError(objection.code, objection.message);
}

/** Each origin gets connections of its own, so vetting every connection vets every redirect too. */
export async function dispatcherFor(kind: UrlKind, network: Network = {}): Promise<Dispatcher> {
  const { resolve = resolveBySystem, dial = dialTcp } = network;
  const undici = await import('undici');
  const startTls = undici.buildConnector({ timeout: CONNECT_TIMEOUT_MS });

  async function open({ protocol, hostname, port }: buildConnector.Options): Promise<Socket> {
    const url = new URL(`${protocol}//${isIP(hostname) === 6 ? `[${hostname}]` : hostname}:${port}`);
    refuseOn(kind.read(url.href).objections[0]);
    const addresses = isIP(hostname) ? [hostname] : await resolve(hostname);
    if (addresses.length === 0 || !addresses.every((address) => isIP(address))) {
      throw new GateError('url_unresolved', `\`${hostname}\` did not resolve to addresses.`);
    }
    for (const address of addresses) refuseOn(kind.vetAnswer(url, address));
    return dial(addresses, portOf(url));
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
