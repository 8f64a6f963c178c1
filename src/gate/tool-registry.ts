import { distinct, listOf } from '../base/lists.js';
import { wildcardMatcher } from '../base/wildcard.js';
import { namedGroups } from '../decide/admit.js';
import type { ToolDefinition } from '../decide/definition.js';
import { withStricterLabels } from '../decide/stricter-labels.js';
import { type LabelledTool, namesOf, Tool } from '../decide/tool.js';
import { argumentProblems } from '../policy/cross-check.js';
import { overlayLabels } from '../policy/overlay.js';
import { locatedError, type Rule } from '../policy/rules.js';
import type { ToolLabels } from '../policy/schema/tool.js';
import type { LoadedPolicy } from '../policy/types.js';
import type { TokenProvider } from '../tools/actions/index.js';
import type { ToolEnvironment } from '../tools/environment.js';

export type Definitions = Readonly<Record<string, ToolDefinition>>;

/** An action ends itself at its own time-out, and knows best how it failed. The gate's comes a little later. */
const ACTION_MARGIN_SECONDS = 5;

type Group = (env: ToolEnvironment) => Definitions;

/** The groups whose tools are made for one workspace. */
const IN_WORKSPACE = ['files', 'sys'];

const BUILT_IN_GROUPS: Record<string, () => Promise<Group>> = {
  files: async () => (await import('../tools/files/index.js')).fileTools,
  net: async () => (await import('../tools/net/index.js')).netTools,
  db: async () => (await import('../tools/db/index.js')).dbTools,
  sys: async () => (await import('../tools/sys/index.js')).sysTools,
};

const BUILT_IN_NAMES = {
  files: ['file_read', 'file_list', 'file_write', 'file_edit', 'file_move', 'file_delete'],
  net: ['http_get'],
  db: ['db_query', 'db_execute'],
  sys: ['shell_exec', 'process_list', 'process_restart'],
};

/** Known without loading the group, so that a closed group can be named as the cause of a refusal. */
const GROUPS = new Map(Object.entries(BUILT_IN_NAMES).flatMap(([group, names]) => names.map((name) => [name, group])));
export const builtInGroupOf = (tool: string): string | undefined => GROUPS.get(tool);

/** Joins tool definitions with one policy's labels and rules. */
export class ToolRegistry {
  /** The built-in tools, those that the policy declares, and those that the gate was created with. */
  own: ReadonlyMap<string, Tool> = new Map();
  readonly #entries: ReadonlyMap<string, ToolLabels>;
  readonly #patterns: readonly { matches(name: string): boolean; labels: ToolLabels }[];
  readonly #inWorkspace: Group[] = [];
  #given: Definitions = {};
  readonly #compiled = new WeakMap<ToolDefinition, Tool>();

  private constructor(
    readonly policy: LoadedPolicy,
    readonly rules: readonly Rule[],
  ) {
    const entries = Object.entries(policy.document.tools ?? {});
    this.#entries = new Map(entries.filter(([name]) => !name.includes('*')));
    this.#patterns = entries
      .filter(([name]) => name.includes('*'))
      .map(([name, labels]) => ({ matches: wildcardMatcher([name]), labels }));
  }

  static async open(
    env: ToolEnvironment,
    rules: readonly Rule[],
    given: Definitions,
    tokenProvider: TokenProvider | undefined,
  ): Promise<ToolRegistry> {
    const registry = new ToolRegistry(env.policy, rules);
    const { document } = env.policy;
    registry.#given = given;
    const definitions = new Map<string, ToolDefinition>();
    // An entry that only labels a tool waits for its definition. One that describes a tool declares it.
    for (const [name, labels] of registry.#entries) if (labels.input || labels.http) definitions.set(name, {});
    for (const [group, load] of Object.entries(BUILT_IN_GROUPS)) {
      if (!namedGroups(document).includes(group) || Object.hasOwn(document.servers ?? {}, group)) continue;
      const make = await load();
      for (const [name, definition] of Object.entries(make(env))) definitions.set(name, definition);
      if (IN_WORKSPACE.includes(group)) registry.#inWorkspace.push(make);
    }
    for (const [name, definition] of Object.entries(given)) definitions.set(name, definition);

    for (const [name, definition] of definitions) {
      const labels = registry.#labelled(name, definition);
      if (!labels.http) continue;
      const { httpTool } = await import('../tools/actions/index.js');
      const action = httpTool(name, { ...labels, input: new Tool(name, labels, []).input }, env, tokenProvider);
      const timeout = labels.http.timeout ? labels.http.timeout + ACTION_MARGIN_SECONDS : undefined;
      definitions.set(name, { timeout, ...definition, ...action });
    }
    registry.own = registry.compile(Object.fromEntries(definitions));
    return registry;
  }

  /** The same tools, with the built-in ones working in another workspace. */
  inWorkspace(env: ToolEnvironment): ToolRegistry {
    const registry = new ToolRegistry(this.policy, this.rules);
    const made = this.#inWorkspace.flatMap((make) => Object.entries(make(env)));
    const kept = made.filter(([name]) => !Object.hasOwn(this.#given, name) && !this.own.get(name)?.labels.http);
    registry.own = new Map([...this.own, ...registry.compile(Object.fromEntries(kept))]);
    return registry;
  }

  /** Throws `policy_invalid` if the policy names an argument that one of the tools lacks. */
  compile(definitions: Definitions): Map<string, Tool> {
    const tools = new Map<string, Tool>();
    const fresh: [ToolDefinition, Tool][] = [];
    for (const [name, definition] of Object.entries(definitions)) {
      let tool = this.#compiled.get(definition);
      if (tool?.name !== name) {
        const rules = this.rules.filter((rule) => namesOf(name, definition).some(rule.appliesTo));
        tool = new Tool(name, this.#labelled(name, definition), rules);
        fresh.push([definition, tool]);
      }
      tools.set(name, tool);
    }

    const known = fresh.map(([definition, { name, input, labels }]) => {
      return {
        name,
        input,
        facts: labels.facts,
        ownArgs: overlayLabels(definition, { args: this.#entries.get(name)?.args }).args,
      };
    });
    const problems = argumentProblems(this.policy.document, this.rules, known);
    if (problems.length > 0) throw locatedError(this.policy, problems);
    for (const [definition, tool] of fresh) this.#compiled.set(definition, tool);
    return tools;
  }

  #labelled(name: string, definition: ToolDefinition): LabelledTool {
    const { fullName, shortName } = definition;
    const names = distinct([name, fullName ?? name]);
    const patterns = this.#patterns.filter(({ matches }) => names.some(matches));
    const byShortName = listOf(shortName).flatMap((short) => [
      ...this.#patterns.filter((each) => each.matches(short) && !patterns.includes(each)).map(({ labels }) => labels),
      this.#entries.get(short) ?? {},
    ]);
    const general = patterns.map(({ labels }) => labels).reduce<LabelledTool>(overlayLabels, definition);
    const labelled = names
      .map((each) => this.#entries.get(each) ?? {})
      .reduce<LabelledTool>(overlayLabels, byShortName.reduce(withStricterLabels, general));
    // A schema that the operator wrote is the gate's to enforce in full.
    return labelled.input === definition.input ? labelled : { ...labelled, lenientInput: false };
  }
}
