import { randomUUID } from 'node:crypto';
import { INTERNAL_ERROR, INVALID_PARAMS, isSpecType, ProtocolError } from '@modelcontextprotocol/server';
import type { Args } from '../../base/types.js';
import type { RunContext, ToolDefinition } from '../../decide/definition.js';
import type { Decision } from '../../decide/types.js';
import type { Proposal, Session } from '../../gate/session-api.js';
import { Approver } from './approver.js';
import { callUpstream, outcomeDetails } from './call-tool.js';
import type { GatewayContext } from './context.js';
import { serverDefinition } from './definition.js';
import type { Exchange } from './exchange.js';
import { qualifiedName } from './names.js';
import { presentPrompt, presentResource } from './present.js';
import { atMost, type Fields, ignore } from './protocol.js';
import { listAll } from './upstream/connect.js';
import { relay } from './upstream/relay.js';
import type { Upstream } from './upstream/upstream.js';

const SLOW_LIST_MS = 3000;

const LISTS = {
  resources: { method: 'resources/list', feature: 'resources', isValid: isSpecType.Resource },
  resourceTemplates: { method: 'resources/templates/list', feature: 'resources', isValid: isSpecType.ResourceTemplate },
  prompts: { method: 'prompts/list', feature: 'prompts', isValid: isSpecType.Prompt },
} as const;

const FEATURES = {
  resources: { method: 'resources/read', present: presentResource },
  prompts: { method: 'prompts/get', present: presentPrompt },
} as const;

export type ListName = keyof typeof LISTS;
type Feature = keyof typeof FEATURES;
export type Listing = readonly { readonly upstream: Upstream; readonly item: Fields }[];

/** A request for one resource or prompt. */
export interface ReadRequest {
  readonly feature: Feature;
  /** Absent when no server that the session may see has it. */
  readonly upstream?: Upstream;
  /** What the gate judges, and what an approval is bound to. */
  readonly args: Args;
  /** The answer for a hidden one and an unknown one alike. */
  readonly notFound: ProtocolError;
}

/** With no server it names no tool, so the gate refuses it as unknown. */
const proposalOf = ({ feature, upstream, args }: ReadRequest): Proposal => ({
  tool: upstream ? qualifiedName(upstream.spec.name, feature) : FEATURES[feature].method,
  args,
});

const isHidden = ({ reasons }: Decision): boolean => reasons.some(({ code }) => code === 'unknown_tool');

function withNotice(result: Fields, text: string | undefined): Fields {
  if (!text) return result;
  const { contents, messages } = result as { contents?: Fields[]; messages: Fields[] };
  if (contents) return { ...result, contents: [{ uri: 'gatelatch:notice', text }, ...contents] };
  return { ...result, messages: [{ role: 'user', content: { type: 'text', text } }, ...messages] };
}

/** The servers' resources and prompts. To the gate they are the read tools `SERVER__resources` and `SERVER__prompts`. */
export class Readables {
  readonly #lists = new Map<string, readonly Fields[]>();
  #opened?: Promise<Approver>;

  /** `openHandle` gives a second handle on the session, so that the client can neither list nor call these tools. */
  constructor(
    readonly context: GatewayContext,
    readonly upstreams: readonly Upstream[],
    private readonly openHandle: () => Promise<Session>,
  ) {}

  /** The servers whose resources or prompts this session may see. */
  async offering(feature: Feature): Promise<Upstream[]> {
    const { session } = (await this.#approver()).context;
    const admitted = new Set((await session.tools({ all: true })).map(({ name }) => name));
    return this.upstreams.filter(
      ({ spec, capabilities }) => capabilities?.[feature] && admitted.has(qualifiedName(spec.name, feature)),
    );
  }

  /** A server that is slow or down shows what it last listed. With `cached`, so does every server that has listed. */
  async list(name: ListName, cached = false): Promise<Listing> {
    const upstreams = await this.offering(LISTS[name].feature);
    const keyOf = ({ spec }: Upstream): string => `${name} ${spec.name}`;
    const fetching = Promise.allSettled(
      upstreams.map(async (upstream) => {
        const client = cached && this.#lists.has(keyOf(upstream)) ? undefined : await upstream.forLists();
        if (!client) return;
        const items = await listAll(client, LISTS[name].method, name);
        this.#lists.set(keyOf(upstream), items.filter((item) => LISTS[name].isValid(item)) as Fields[]);
      }),
    );
    await (upstreams.length > 1 ? atMost(SLOW_LIST_MS, fetching) : fetching);
    return upstreams.flatMap((upstream) =>
      (this.#lists.get(keyOf(upstream)) ?? []).map((item) => ({ upstream, item })),
    );
  }

  /** The only server with this feature, if there is just one. */
  sole(feature: Feature): Upstream | undefined {
    const [first, second] = this.upstreams.filter(({ capabilities }) => capabilities?.[feature]);
    return second ? undefined : first;
  }

  /** Takes the request through the gate like a tool call. `paramsOf` builds the server's request from checked arguments. */
  async read(request: ReadRequest, exchange: Exchange, paramsOf: (checked: Args) => Fields): Promise<Fields> {
    const { upstream, feature } = request;
    const run =
      upstream &&
      (async (args: Args, { signal }: RunContext) => {
        const message = { method: FEATURES[feature].method, params: paramsOf(args) };
        // A copy from the client's cache would skip the gate.
        const { ttlMs, cacheScope, ...result } = await relay(upstream, message, exchange, signal);
        return result;
      });
    const outcome = await callUpstream(await this.#approver(), upstream, proposalOf(request), exchange, run);
    if (outcome.status === 'ok' && outcome.value !== undefined)
      return withNotice(outcome.value as Fields, outcome.notice);
    if (isHidden(outcome.decision)) throw request.notFound;
    const code = outcome.status === 'denied' ? INVALID_PARAMS : INTERNAL_ERROR;
    throw new ProtocolError(code, outcome.text, outcomeDetails(outcome));
  }

  /** The server, if the gate would allow the read without asking. Subscriptions and completions cannot wait for a person. */
  async ifAllowed(request: ReadRequest, { logRefusal = false } = {}): Promise<Upstream | undefined> {
    const { session } = (await this.#approver()).context;
    const decision = await session.check(proposalOf(request));
    // A cancelled call is logged and runs nothing. Its own id keeps it from withdrawing a read that waits.
    if (logRefusal && decision.verdict !== 'allow')
      await session.call({ ...proposalOf(request), id: randomUUID() }, { signal: AbortSignal.abort(), run: ignore });
    if (isHidden(decision)) throw request.notFound;
    return decision.verdict === 'allow' ? request.upstream : undefined;
  }

  #approver(): Promise<Approver> {
    this.#opened ??= this.openHandle()
      .then(async (session) => {
        const tools = this.upstreams.flatMap(({ spec }) =>
          Object.entries(FEATURES).map(([feature, { present }]): [string, ToolDefinition] => [
            qualifiedName(spec.name, feature),
            { effect: 'read', present, ...serverDefinition(spec) },
          ]),
        );
        await session.useTools(Object.fromEntries(tools));
        return new Approver({ ...this.context, session });
      })
      .catch((error) => {
        this.#opened = undefined;
        throw error;
      });
    return this.#opened;
  }
}
