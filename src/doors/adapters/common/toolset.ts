import { isDeepStrictEqual } from 'node:util';
import { GateError } from '../../../base/errors.js';
import { suggest } from '../../../base/suggest.js';
import type { JsonSchema } from '../../../base/types.js';
import type { StandardSchema, ToolDefinition } from '../../../decide/definition.js';
import type { ListedTool, Session } from '../../../gate/session-api.js';
import { presentText } from '../../../screen/present-text.js';
import { type GuardOptions, type Labels, warnOnce } from './options.js';
import { queue } from './queue.js';

/** A framework's tool, as the gate needs to know it. */
export interface HostTool {
  readonly name: string;
  readonly description?: string;
  /** The provider, the browser or the framework itself runs it, so the gate cannot stop it. */
  readonly runsElsewhere?: boolean;
  /** The framework's schema object. What is made from it is kept for as long as it lives. */
  readonly schema?: object;
  /** Gives `schema` as JSON Schema. Default: it is that already. */
  readonly convert?: () => JsonSchema | PromiseLike<JsonSchema>;
  /** The schema's own parser, so that its defaults and transforms are part of what is judged. */
  readonly parse?: StandardSchema['~standard']['validate'];
}

/** What the policy changes of a tool for the model: an `input` without its server-owned arguments, or its words. */
export type Changes = Partial<Omit<ListedTool, 'name'>>;

export interface Listing {
  /** The host's tools that the model may see. */
  readonly shown: ReadonlyMap<string, Changes>;
  /** The gate's own: built-in tools, HTTP actions and those of `createGate`. */
  readonly own: readonly ListedTool[];
}

interface Defined {
  readonly description?: string;
  readonly labels?: Labels;
  readonly json?: JsonSchema;
  readonly definition: ToolDefinition;
}

const NO_SCHEMA = {};
/** A server guards the same tools anew for every request, and compiling a schema takes milliseconds. */
const bySchema = new WeakMap<object, Map<string, Defined>>();
/** Several agents may share one session handle, which has one set of tools. */
const byHandle = new WeakMap<Session, Map<string, Defined>>();
const additions = queue<Session>();

function mapIn<Key extends object>(maps: WeakMap<Key, Map<string, Defined>>, key: Key): Map<string, Defined> {
  const map = maps.get(key) ?? new Map<string, Defined>();
  maps.set(key, map);
  return map;
}

async function define({ name, description, schema, convert, parse }: HostTool, labels?: Labels): Promise<Defined> {
  const known = mapIn(bySchema, schema ?? NO_SCHEMA);
  const earlier = known.get(name);
  if (earlier && earlier.description === description && isDeepStrictEqual(earlier.labels, labels)) return earlier;
  const json = convert ? await convert() : (schema as JsonSchema | undefined);
  const parsing = parse && { '~standard': { vendor: 'gatelatch', validate: parse, jsonSchema: { input: () => json } } };
  const definition = { description, ...labels, input: parsing ?? json, present: presentText };
  const defined = { description, labels, json, definition };
  known.set(name, defined);
  return defined;
}

/** Makes a framework's tools known to a session, and says which of them the model may see. */
export class Toolset {
  readonly #defined: Map<string, Defined>;

  constructor(
    readonly session: Session,
    readonly options: GuardOptions,
  ) {
    this.#defined = mapIn(byHandle, session);
  }

  /** Whether the host has a tool of this name. Any other is the gate's own, or nobody's. */
  has(name: string): boolean {
    return this.#defined.has(name);
  }

  isUnguarded(name: string): boolean {
    return this.options.unguarded?.includes(name) ?? false;
  }

  async add(tools: readonly HostTool[]): Promise<void> {
    const { labels = {} } = this.options;
    const fresh: [string, Defined][] = [];
    for (const tool of tools) {
      const { name } = tool;
      if (tool.runsElsewhere && !this.isUnguarded(name)) {
        const problem = `the gate cannot stop \`${name}\`, because it is not a function that runs in this process`;
        throw new GateError('invalid_input', `${problem}; to offer it all the same, pass \`unguarded: ['${name}']\``);
      }
      const defined = await define(tool, Object.hasOwn(labels, name) ? labels[name] : undefined);
      if (this.#defined.get(name) !== defined) fresh.push([name, defined]);
    }
    if (fresh.length > 0) await additions(this.session, () => this.#use(fresh));
  }

  /** The handle's set changes only once the gate has accepted the tools. */
  async #use(fresh: readonly [string, Defined][]): Promise<void> {
    const all = [...this.#defined, ...fresh].map(([name, { definition }]) => [name, definition]);
    await this.session.useTools(Object.fromEntries(all));
    for (const [name, defined] of fresh) this.#defined.set(name, defined);
  }

  /** To be called once every tool has been added. */
  warnOfUnusedLabels(): void {
    for (const name of Object.keys(this.options.labels ?? {})) {
      if (this.#defined.has(name)) continue;
      warnOnce(
        `\`labels\` names \`${name}\`, which is not among the tools; ${suggest(name, [...this.#defined.keys()])}`,
      );
    }
  }

  /** `all` skips top-K. */
  async list(all = false): Promise<Listing> {
    const shown = new Map<string, Changes>();
    const own: ListedTool[] = [];
    for (const tool of await this.session.tools({ all })) {
      const given = this.#defined.get(tool.name);
      if (!given) {
        own.push(tool);
        continue;
      }
      shown.set(tool.name, {
        ...(tool.description !== (given.description ?? '') && { description: tool.description }),
        ...(tool.input.properties !== given.json?.properties && { input: tool.input }),
      });
    }
    return { shown, own };
  }
}
