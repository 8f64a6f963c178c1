import { INTERNAL_ERROR, INVALID_PARAMS, isSpecType, ProtocolError } from '@modelcontextprotocol/server';
import { messageOf } from '../../base/errors.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { Session } from '../../gate/session-api.js';
import type { Presenter } from '../../screen/types.js';
import { redacted } from './content.js';
import type { Exchange } from './exchange.js';
import { qualifiedName } from './names.js';
import { atMost, type Fields, type Message } from './protocol.js';
import type { Scope } from './scope.js';
import { listAll } from './upstream/connect.js';
import { relay } from './upstream/relay.js';
import type { Upstream } from './upstream/upstream.js';

const SLOW_LIST_MS = 3000;

const LISTS = {
  resources: { method: 'resources/list', shelf: 'resources', isValid: isSpecType.Resource },
  resourceTemplates: { method: 'resources/templates/list', shelf: 'resources', isValid: isSpecType.ResourceTemplate },
  prompts: { method: 'prompts/list', shelf: 'prompts', isValid: isSpecType.Prompt },
} as const;

export type ListName = keyof typeof LISTS;
type Shelf = 'resources' | 'prompts';
export type Listing = readonly { readonly upstream: Upstream; readonly item: Fields }[];

/**
 * What resources and prompts share. The gate admits each server's as it would a read tool named `SERVER__resources` or
 * `SERVER__prompts`, so groups, allow-lists, roles and the list of secret files hold for them too.
 */
export class Library {
  readonly #lists = new Map<string, readonly Fields[]>();

  #admission?: Promise<Session>;

  /** `openHandle` gives a second handle on the session, so that the stand-ins are never listed or called as tools. */
  constructor(
    readonly scope: Scope,
    readonly upstreams: readonly Upstream[],
    private readonly openHandle: () => Promise<Session>,
  ) {}

  /** The servers whose resources or prompts this session may see. */
  async offering(shelf: Shelf): Promise<Upstream[]> {
    const admitted = new Set((await (await this.#gatekeeper()).tools({ all: true })).map(({ name }) => name));
    return this.upstreams.filter(
      ({ spec, capabilities }) => capabilities?.[shelf] && admitted.has(qualifiedName(spec.name, shelf)),
    );
  }

  /** A server that is slow or down shows what it last listed. With `cached`, so does every server that has listed. */
  async list(name: ListName, cached = false): Promise<Listing> {
    const upstreams = await this.offering(LISTS[name].shelf);
    const keyOf = ({ spec }: Upstream): string => `${name} ${spec.name}`;
    const fetching = Promise.allSettled(
      upstreams.map(async (upstream) => {
        if (!upstream.client || (cached && this.#lists.has(keyOf(upstream)))) return;
        const items = await listAll(upstream.client, LISTS[name].method, name);
        this.#lists.set(keyOf(upstream), items.filter((item) => LISTS[name].isValid(item)) as Fields[]);
      }),
    );
    await (upstreams.length > 1 ? atMost(SLOW_LIST_MS, fetching) : fetching);
    return upstreams.flatMap((upstream) =>
      (this.#lists.get(keyOf(upstream)) ?? []).map((item) => ({ upstream, item })),
    );
  }

  /** Throws if the gate would refuse these arguments. */
  async check({ spec }: Upstream, shelf: Shelf, args: Fields): Promise<void> {
    const { verdict, reasons } = await (await this.#gatekeeper()).check({
      tool: qualifiedName(spec.name, shelf),
      args,
    });
    if (verdict !== 'deny') return;
    throw new ProtocolError(INVALID_PARAMS, `Refused: ${reasons.map(({ message }) => message).join('; ')}`);
  }

  /** Relays a request whose answer the model reads: it is screened, and exposes the session. */
  async read(upstream: Upstream, request: Message, exchange: Exchange, present: Presenter): Promise<Fields> {
    const { session, gate } = this.scope;
    const source = `${upstream.spec.name} ${request.method}`;
    const value = await relay(upstream, request, exchange).catch(async (error) => {
      const { text } = await session.observe({ source, value: messageOf(error) });
      if (!(error instanceof ProtocolError)) throw new ProtocolError(INTERNAL_ERROR, text);
      throw new ProtocolError(error.code, text, await redacted(gate, error.data));
    });
    // How long a copy may be kept is the server's word, but one from a cache would expose no later session.
    const { ttlMs, cacheScope, ...result } = value;
    const seen = await session.observe({ source, value: result, present });
    if (seen.withheld) throw new ProtocolError(INTERNAL_ERROR, seen.text);
    return seen.value as Fields;
  }

  #gatekeeper(): Promise<Session> {
    const standIns = this.upstreams.flatMap(({ spec: { name, group, source } }) =>
      ['resources', 'prompts'].map((shelf): [string, ToolDefinition] => [
        qualifiedName(name, shelf),
        { effect: 'read', source, ...(group && { group }) },
      ]),
    );
    this.#admission ??= this.openHandle()
      .then((handle) => handle.useTools(Object.fromEntries(standIns)).then(() => handle))
      .catch((error) => {
        this.#admission = undefined;
        throw error;
      });
    return this.#admission;
  }
}
