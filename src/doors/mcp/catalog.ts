import { setTimeout as sleep } from 'node:timers/promises';
import type { Tool } from '@modelcontextprotocol/client';
import { messageOf } from '../../base/errors.js';
import type { ToolDefinition } from '../../decide/definition.js';
import type { ListedTool } from '../../gate/session-api.js';
import { type LabelOptions, servesFiles } from '../../labels/tool.js';
import type { GatewayContext } from './context.js';
import { toolDefinition } from './definition.js';
import { filePreview } from './file-changes.js';
import { offeredName, otherNames, qualifiedName } from './names.js';
import { Pinning } from './pinning.js';
import { presentResult } from './present.js';
import { atMost } from './protocol.js';
import { runForData, type Target } from './send-call.js';
import { fetchTools, type OfferedTool, readTools } from './tool-list.js';
import type { UpstreamSpec } from './upstream/spec.js';
import type { Upstream } from './upstream/upstream.js';

/** A list this fresh is not fetched again for a client that asks. */
const FRESH_MS = 1000;
const SLOW_LIST_MS = 2000;
/** Between two fetches, so that a server which announces changes without end cannot keep the gateway busy. */
const LIST_PAUSE_MS = 100;

export interface ServedTool extends Target {
  readonly definition: ToolDefinition;
}

interface ServerTools {
  /** The list as it came, to tell cheaply that nothing changed. */
  text?: string;
  listedAt: number;
  offered: readonly OfferedTool[];
  served: readonly ServedTool[];
  /** Set while the server's list is being fetched and reviewed. */
  updating?: Promise<void>;
  stale: boolean;
}

/** The upstreams' tools as one session's: fetched, pinned, named and labelled. The gate decides who sees which. */
export class Catalog {
  readonly #servers = new Map<Upstream, ServerTools>();
  readonly #pinning: Pinning;
  #served = new Map<string, ServedTool>();
  /** Every tool by name, and each upstream tool by its definition, with the policy's labels laid over them. */
  #labelled: Record<string, ToolDefinition>;
  readonly #labels = new WeakMap<ToolDefinition, ToolDefinition | undefined>();
  #wasListed = false;
  /** The servers' tools in force, for another handle's `useTools`. */
  definitions: Record<string, ToolDefinition> = {};

  constructor(private readonly context: GatewayContext) {
    this.#pinning = new Pinning(context, (upstream) => this.#review(upstream));
    this.#labelled = context.gate.definitions();
  }

  /** The gate's name for the tool that the client calls `name`. */
  nameInGate(name: string): string {
    const [sole] = this.context.specs;
    return sole?.keepsToolNames ? qualifiedName(sole.name, name) : name;
  }

  nameForClient = (name: string): string =>
    (this.context.specs[0]?.keepsToolNames && this.find(name)?.tool.name) || name;

  find = (name: string): ServedTool | undefined => this.#served.get(name);

  serves = (upstream: Upstream, digest: string): boolean =>
    this.#toolsOf(upstream).served.some((served) => served.digest === digest);

  /** Resolves once a change that the server has announced is known, so that a changed tool is never called. */
  settled = (upstream: Upstream): Promise<void> | undefined => this.#servers.get(upstream)?.updating;

  /** Fetches a server's list. It never rejects: a server whose list cannot be read or pinned has no tools. */
  update(upstream: Upstream): Promise<void> {
    const state = this.#toolsOf(upstream);
    state.stale = true;
    if (upstream.connection?.transport) state.updating ??= this.#fetchWhileStale(upstream, state);
    return state.updating ?? Promise.resolve();
  }

  async list(): Promise<Tool[]> {
    // Not every server announces its changes.
    const updates = [...this.#servers].map(([upstream, { listedAt, updating }]) =>
      Date.now() - listedAt > FRESH_MS && !updating ? this.update(upstream) : updating,
    );
    await atMost(SLOW_LIST_MS, Promise.all(updates));
    this.#wasListed = true;
    return (await this.context.session.tools({ all: true })).flatMap((listed) => this.#listing(listed) ?? []);
  }

  /** Gives the session the tools in force. Also call it when the policy has changed. */
  async publish(): Promise<void> {
    const { gate, session, specs, peer } = this.context;
    const own = gate.definitions();
    const named = new Map<string, ServedTool>();
    for (const spec of specs) {
      for (const served of [...this.#servers].find(([upstream]) => upstream.spec === spec)?.[1].served ?? []) {
        const name = this.#nameOf(spec, served.tool, own);
        if (named.has(name)) this.context.warn(`Two servers offer \`${name}\`; that of \`${spec.name}\` is left out.`);
        else named.set(name, served);
      }
    }
    const usable = new Map(this.#usable([...named]));
    const definitions = definitionsOf(usable);
    await session.useTools(definitions);
    this.#served = usable;
    this.definitions = definitions;
    this.#labelled = gate.definitions(definitions);
    for (const [name, { definition }] of usable) this.#labels.set(definition, this.#labelled[name]);
    if (this.#wasListed) peer.notify({ method: 'notifications/tools/list_changed' });
  }

  close(): void {
    this.#pinning.close();
  }

  #nameOf({ name, keepsToolNames }: UpstreamSpec, tool: Tool, own: Record<string, ToolDefinition>): string {
    return keepsToolNames
      ? qualifiedName(name, tool.name)
      : offeredName(name, tool.name, this.context.specs.length, own);
  }

  #toolsOf(upstream: Upstream): ServerTools {
    const state = this.#servers.get(upstream) ?? { listedAt: 0, offered: [], served: [], stale: false };
    this.#servers.set(upstream, state);
    return state;
  }

  async #fetchWhileStale(upstream: Upstream, state: ServerTools): Promise<void> {
    const server = `The server \`${upstream.spec.name}\``;
    for (let again = false; state.stale && upstream.connection?.transport; again = true) {
      if (again) await sleep(LIST_PAUSE_MS);
      const client = upstream.connection;
      state.stale = false;
      try {
        const listed = await fetchTools(client);
        const text = JSON.stringify(listed);
        state.listedAt = Date.now();
        if (text === state.text) continue;
        const { offered, problems } = readTools(listed);
        for (const problem of problems.slice(0, 10)) this.context.warn(`${server} ${problem}.`);
        state.offered = offered;
        await this.#review(upstream);
        state.text = text;
      } catch (error) {
        // The list of a server that died is fetched again when it is back.
        if (!client.transport) continue;
        this.context.warn(`${server} is left without tools: ${messageOf(error)}`);
        Object.assign(state, { text: undefined, offered: [], served: [] });
        await this.publish();
      }
    }
    state.updating = undefined;
  }

  async #review(upstream: Upstream): Promise<void> {
    const state = this.#toolsOf(upstream);
    const { offered } = state;
    const passed = await this.#pinning.passed(upstream, offered);
    if (state.offered !== offered) return;
    const earlier = new Map(state.served.map((served) => [served.digest, served]));
    const options = {
      paths: this.context.gate.workspace.length > 0,
      onFiles: servesFiles(offered.map(({ tool }) => tool)),
    };
    const own = this.context.gate.definitions();
    state.served = passed.map(({ tool, digest }) => {
      const target = { upstream, tool, digest };
      return { ...target, definition: earlier.get(digest)?.definition ?? this.#define(target, options, own) };
    });
    await this.publish();
  }

  #define(target: Target, options: LabelOptions, own: Record<string, ToolDefinition>): ToolDefinition {
    const { upstream, tool } = target;
    const { spec } = upstream;
    const labels = toolDefinition(spec, tool, options);
    const definition: ToolDefinition = {
      ...labels,
      ...otherNames(spec.name, tool.name, this.#nameOf(spec, tool, own), own),
      preview: labels.onFiles ? filePreview(target) : undefined,
      run: (args, { signal }) => runForData(target, labels.onFiles === true, args, signal),
      present: (result, screener) => presentResult(result, screener, tool, this.#labels.get(definition) ?? labels),
    };
    return definition;
  }

  /** Leaves out each tool that the policy does not fit, such as one that lacks an argument which a rule names. */
  #usable(entries: readonly [string, ServedTool][]): readonly [string, ServedTool][] {
    try {
      this.context.gate.definitions(definitionsOf(entries));
      return entries;
    } catch (error) {
      const half = entries.length >> 1;
      if (half > 0) return [...this.#usable(entries.slice(0, half)), ...this.#usable(entries.slice(half))];
      this.context.warn(`The tool \`${entries[0]?.[0]}\` is left out: ${messageOf(error)}`);
      return [];
    }
  }

  #listing({ name, description, input }: ListedTool): Tool | undefined {
    const inputSchema = { type: 'object', ...input } as Tool['inputSchema'];
    const { run, result, effect, external } = this.#labelled[name] ?? {};
    const served = this.#served.get(name);
    const keepsToolNames = this.context.specs[0]?.keepsToolNames;
    if (served) {
      const { execution, outputSchema, ...tool } = served.tool;
      // The gate's copy of the server's own schema has its long integers rounded.
      const schema = input === served.definition.input ? tool.inputSchema : inputSchema;
      const shown = { name: keepsToolNames ? tool.name : name, description, inputSchema: schema };
      return { ...tool, ...shown, ...(outputSchema && !result && { outputSchema }) };
    }
    const annotations = { readOnlyHint: effect === 'read', openWorldHint: external ?? false };
    return run && !keepsToolNames ? { name, description, inputSchema, annotations } : undefined;
  }
}

const definitionsOf = (entries: Iterable<readonly [string, ServedTool]>): Record<string, ToolDefinition> =>
  Object.fromEntries([...entries].map(([name, { definition }]) => [name, definition]));
