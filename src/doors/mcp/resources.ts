import { INVALID_PARAMS, ProtocolError, ResourceNotFoundError } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import { redacted } from './content.js';
import type { Exchange } from './exchange.js';
import type { Fields } from './protocol.js';
import type { Readables, ReadRequest } from './readables.js';
import type { Upstream } from './upstream/upstream.js';

const MAX_LINKS = 10_000;
const MAX_SUBSCRIPTIONS = 10_000;

/** The servers' resources, under their own addresses. An address is only ever sent to the server that it belongs to. */
export class Resources {
  /** The addresses that tools have pointed to. They need not be in any list. */
  readonly #links = new LRUCache<string, Upstream>({ max: MAX_LINKS });
  readonly #subscriptions = new Map<string, { upstream: Upstream; holders: number }>();

  constructor(private readonly readables: Readables) {}

  async list(name: 'resources' | 'resourceTemplates'): Promise<Fields> {
    const items = (await this.readables.list(name)).map(({ item }) => item);
    return { [name]: await redacted(this.readables.context.gate, items) };
  }

  async read(uri: string, exchange: Exchange): Promise<Fields> {
    return this.readables.read(await this.requestFor(uri), exchange, (checked) => ({ uri: checked.uri }));
  }

  noteLinks(upstream: Upstream, content: unknown): void {
    for (const { uri, resource } of content as { uri?: string; resource?: { uri: string } }[]) {
      const link = uri ?? resource?.uri;
      if (link !== undefined) this.#links.set(link, upstream);
    }
  }

  isSubscribed = (uri: string): boolean => this.#subscriptions.has(uri);

  /** A modern client's streams may overlap, so each subscription is counted. */
  async subscribe(uri: string): Promise<void> {
    if (this.#subscriptions.size >= MAX_SUBSCRIPTIONS)
      throw new Error(`At most ${MAX_SUBSCRIPTIONS} subscriptions are kept.`);
    const upstream = await this.readables.ifAllowed(await this.requestFor(uri), { logRefusal: true });
    if (!upstream)
      throw new ProtocolError(
        INVALID_PARAMS,
        'Refused: only a resource that may be read without approval can be subscribed to.',
      );
    if (!this.#subscriptions.has(uri)) await upstream.setSubscribed(uri, true);
    this.#subscriptions.set(uri, { upstream, holders: (this.#subscriptions.get(uri)?.holders ?? 0) + 1 });
  }

  async unsubscribe(uri: string): Promise<void> {
    const subscription = this.#subscriptions.get(uri);
    if (!subscription || --subscription.holders > 0) return;
    this.#subscriptions.delete(uri);
    await subscription.upstream.setSubscribed(uri, false);
  }

  /** Takes an address or a template. */
  async requestFor(uri: string): Promise<ReadRequest> {
    const upstream =
      this.readables.sole('resources') ?? (await this.#search(uri, true)) ?? (await this.#search(uri, false));
    return { feature: 'resources', upstream, args: { uri }, notFound: new ResourceNotFoundError(uri) };
  }

  async #search(uri: string, cached: boolean): Promise<Upstream | undefined> {
    const [resources, templates] = await Promise.all([
      this.readables.list('resources', cached),
      this.readables.list('resourceTemplates', cached),
    ]);
    const listed =
      resources.find(({ item }) => item.uri === uri) ?? templates.find(({ item }) => item.uriTemplate === uri);
    const [closest] = templates
      .map(({ upstream, item }) => ({ upstream, start: String(item.uriTemplate).split('{')[0] ?? '' }))
      .filter(({ start }) => uri.startsWith(start))
      .sort((a, b) => b.start.length - a.start.length);
    return listed?.upstream ?? this.#links.get(uri) ?? closest?.upstream;
  }
}
