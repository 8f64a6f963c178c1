import { ResourceNotFoundError } from '@modelcontextprotocol/server';
import { LRUCache } from 'lru-cache';
import type { Presenter } from '../../screen/types.js';
import { redacted, screenDetails, screenResource } from './content.js';
import type { Exchange } from './exchange.js';
import type { Library } from './library.js';
import type { Fields } from './protocol.js';
import type { Upstream } from './upstream/upstream.js';

const MOST_LINKS = 10_000;
const MOST_SUBSCRIPTIONS = 10_000;

const presentContents: Presenter = (result, screener) => {
  const { contents, ...rest } = result as { contents: Fields[] };
  const screened = contents.map((resource) => screenResource(resource, screener));
  return { text: '', value: { ...screenDetails(rest, screener), contents: screened } };
};

/** The servers' resources, under their own addresses. An address is only ever sent to the server that it belongs to. */
export class Resources {
  /** The addresses that tools have pointed to. They need not be in any list. */
  readonly #links = new LRUCache<string, Upstream>({ max: MOST_LINKS });
  readonly #subscriptions = new Map<string, { upstream: Upstream; holders: number }>();

  constructor(private readonly library: Library) {}

  async list(name: 'resources' | 'resourceTemplates'): Promise<Fields> {
    const items = (await this.library.list(name)).map(({ item }) => item);
    return { [name]: await redacted(this.library.scope.gate, items) };
  }

  async read(uri: string, exchange: Exchange): Promise<Fields> {
    const request = { method: 'resources/read', params: { uri } };
    return this.library.read(await this.ownerOf(uri), request, exchange, presentContents);
  }

  noteLinks(upstream: Upstream, content: unknown): void {
    for (const { uri, resource } of content as { uri?: string; resource?: { uri: string } }[]) {
      const link = uri ?? resource?.uri;
      if (link !== undefined) this.#links.set(link, upstream);
    }
  }

  isSubscribed = (uri: string): boolean => this.#subscriptions.has(uri);

  /** An update may name a part of the resource that was subscribed to. */
  isWatching = (upstream: Upstream): boolean =>
    [...this.#subscriptions.values()].some((held) => held.upstream === upstream);

  /** A modern client's streams may overlap, so each subscription is counted. */
  async subscribe(uri: string): Promise<void> {
    if (this.#subscriptions.size >= MOST_SUBSCRIPTIONS)
      throw new Error(`At most ${MOST_SUBSCRIPTIONS} subscriptions are kept.`);
    const upstream = await this.ownerOf(uri);
    if (!this.#subscriptions.has(uri)) await upstream.setSubscribed(uri, true);
    this.#subscriptions.set(uri, { upstream, holders: (this.#subscriptions.get(uri)?.holders ?? 0) + 1 });
  }

  async unsubscribe(uri: string): Promise<void> {
    const subscription = this.#subscriptions.get(uri);
    if (!subscription || --subscription.holders > 0) return;
    this.#subscriptions.delete(uri);
    await subscription.upstream.setSubscribed(uri, false);
  }

  /** Takes an address or a template. Throws for one that the session may not read. */
  async ownerOf(uri: string): Promise<Upstream> {
    const offering = await this.library.offering('resources');
    const isOnly = this.library.upstreams.filter(({ capabilities }) => capabilities?.resources).length === 1;
    const owner = isOnly ? offering[0] : ((await this.#search(uri, true)) ?? (await this.#search(uri, false)));
    if (!owner || !offering.includes(owner)) throw new ResourceNotFoundError(uri);
    await this.library.check(owner, 'resources', { uri });
    return owner;
  }

  async #search(uri: string, cached: boolean): Promise<Upstream | undefined> {
    const [resources, templates] = await Promise.all([
      this.library.list('resources', cached),
      this.library.list('resourceTemplates', cached),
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
