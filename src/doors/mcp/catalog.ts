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
import { atMost, ignore } from './protocol.js';
import { runForData, type Target } from './send-call.js';
import type { ListedTools } from './tool-list.js';
import type { UpstreamSpec } from './upstream/spec.js';
import type { Upstream } from './upstream/upstream.js';

/** A list this fresh is not fetched again for a client that asks. */
const FRESH_MS = 1000;
const SLOW_LIST_MS = 2000;

export interface ServedTool extends Target {
  readonly definition: ToolDefinition;
}

interface ServerTools {
  listed?: ListedTools;
  /** By digest. */
  served: ReadonlyMap<string, ServedTool>;
  /** The review of `listed`. */
  reviewed?: Promise<void>;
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

  serves = (upstream: Upstream, digest: string): boolean => this.#toolsOf(upstream).served.has(digest);

  /** Serves those of a server's tools that pass their pins. It never rejects: a list that cannot be pinned gives no tools. */
  async review(upstream: Upstream, listed: ListedTools): Promise<void> {
    const state = this.#toolsOf(upstream);
    if (state.listed?.text !== listed.text) {
      state.listed = listed;
      state.reviewed = this.#review(upstream).catch((error) => {
        this.context.warn(`The server \`${upstream.spec.name}\` is left without tools: ${messageOf(error)}`);
        Object.assign(state, { listed: undefined, served: new Map() });
        return this.publish().catch(ignore);
      });
    }
    await state.reviewed;
  }

  async list(): Promise<Tool[]> {
    await atMost(SLOW_LIST_MS, Promise.all([...this.#servers.keys()].map((each) => each.refreshTools(FRESH_MS))));
    this.#wasListed = true;
    return (await this.context.session.tools({ all: true })).flatMap((listed) => this.#listing(listed) ?? []);
  }

  /** Gives the session the tools in force. Also call it when the policy has changed. */
  async publish(): Promise<void> {
    const { gate, session, specs, peer } = this.context;
    const own = gate.definitions();
    const named = new Map<string, ServedTool>();
    for (const spec of specs) {
      for (const served of [...this.#servers].find(([upstream]) => upstream.spec === spec)?.[1].served.values() ?? []) {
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
    const state = this.#servers.get(upstream) ?? { served: new Map() };
    this.#servers.set(upstream, state);
    return state;
  }

  async #review(upstream: Upstream): Promise<void> {
    const state = this.#toolsOf(upstream);
    const { listed } = state;
    if (!listed) return;
    const { offered } = listed;
    const passed = await this.#pinning.passed(upstream, offered);
    if (state.listed !== listed) return;
    const options = {
      paths: this.context.gate.workspace.length > 0,
      onFiles: servesFiles(offered.map(({ tool }) => tool)),
    };
    const own = this.context.gate.definitions();
    const served = passed.map(({ tool, digest }): [string, ServedTool] => {
      const target = { upstream, tool, digest };
      const definition = state.served.get(digest)?.definition ?? this.#define(target, options, own);
      return [digest, { ...target, definition }];
    });
    state.served = new Map(served);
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
