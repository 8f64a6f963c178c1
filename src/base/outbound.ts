import type { Dispatcher, Pool } from 'undici';

type Options = Pick<Pool.Options, 'maxResponseSize'> & {
  /** Aborts connections that are still being made. */
  readonly signal?: AbortSignal;
};

/**
 * A dispatcher for addresses that the operator chose, which honours `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY`.
 * It waits for a reply without limit, so each request brings its own signal. The caller closes it.
 */
export async function outboundDispatcher({ signal, ...options }: Options = {}): Promise<Dispatcher> {
  const [{ Agent, Pool, ProxyAgent }, { proxyFor }] = await Promise.all([import('undici'), import('./proxy.js')]);
  const connect: object = { signal };
  const pool = (origin: string | URL, given: object): Dispatcher =>
    new Pool(origin, { ...given, ...options, headersTimeout: 0, bodyTimeout: 0 });
  return new Agent({
    factory(origin) {
      const proxy = proxyFor(new URL(origin));
      if (!proxy) return pool(origin, { connect });
      // Plain http is not tunnelled: many proxies allow CONNECT to port 443 only.
      return new ProxyAgent({ uri: proxy.href, proxyTunnel: false, proxyTls: connect, factory: pool });
    },
  });
}

let shared: Promise<Dispatcher> | undefined;

/** `fetch` through one shared `outboundDispatcher`. */
export async function outboundFetch(url: string | URL | Request, init?: RequestInit): Promise<Response> {
  shared ??= outboundDispatcher();
  return fetch(url, { ...init, dispatcher: await shared } as object);
}
