import type { Principal } from '../base/types.js';
import { type Admission, compileAdmission } from '../decide/admit.js';
import type { Requester } from '../decide/compile.js';
import type { ToolDefinition } from '../decide/definition.js';
import type { Tool } from '../decide/tool.js';
import { type Limits, limitsFor } from '../limits/settings.js';
import type { LimitSettings } from '../policy/schema/limits.js';
import type { Transaction, View } from '../store/types.js';
import type { CompiledPolicy } from './compiled-policy.js';
import type { Runtime } from './runtime.js';
import type { SessionOptions } from './session-api.js';
import { defaultIdleSeconds, keepAlive, type SessionRecord } from './session-record.js';
import type { Definitions } from './tool-registry.js';

/** The policy in force, with what it means for one session. */
export interface SessionPolicy extends CompiledPolicy {
  /** The gate's policy that it was made from. */
  readonly source: CompiledPolicy;
  readonly limits: Limits;
  readonly hides: Admission;
  /** The tools that this handle has besides the gate's own. */
  readonly added: ReadonlyMap<string, Tool>;
}

/** One handle on a session: who it acts for, what it may see, and its way to the store. */
export class SessionContext {
  readonly id: string;
  readonly tenant: string;
  readonly requester: Requester;
  /** Names the origin state that it uses. */
  readonly exposure: { readonly key: string; readonly idleMs: number };
  /** The session and its ancestors. */
  readonly lineage: readonly string[];
  readonly doorLimits?: LimitSettings;
  readonly connection?: string;
  readonly door?: SessionOptions['door'];
  #definitions: Definitions = {};
  #policy?: SessionPolicy;

  constructor(
    readonly runtime: Runtime,
    readonly record: SessionRecord,
    principal: Required<Principal>,
    readonly credential?: string,
    { limits, connection, door }: Pick<SessionOptions, 'limits' | 'connection' | 'door'> = {},
    /** As the host gave it to this handle. A handle that resumes without one has the stored, redacted copy. */
    context = record.context,
  ) {
    this.id = record.id;
    this.tenant = principal.tenant;
    this.requester = { principal, agent: record.agent, session: record.id, context };
    this.doorLimits = limits;
    this.connection = connection;
    this.door = door;
    // A silent client may still be connected, so `connect` decides when its exposure ends.
    this.exposure = { key: record.exposure, idleMs: connection ? this.longestIdleMs : record.idleMs };
    this.lineage = [record.id, ...record.ancestors];
  }

  get longestIdleMs(): number {
    return Math.max(this.record.idleMs, defaultIdleSeconds(this.runtime.policy.document) * 1000);
  }

  /** Follows a reload. */
  get policy(): SessionPolicy {
    if (this.#policy?.source !== this.runtime.policy) this.#policy = this.#policyWith(this.#definitions);
    return this.#policy;
  }

  useTools(definitions: Definitions): void {
    this.#policy = this.#policyWith(definitions);
    this.#definitions = definitions;
  }

  /** The definition that this handle was given for a tool, without the policy's labels. */
  declared(name: string): ToolDefinition | undefined {
    return Object.hasOwn(this.#definitions, name) ? this.#definitions[name] : undefined;
  }

  /** The tool of this name, if the session may see it. */
  admitted(name: string): Tool | undefined {
    const { added, registry, hides } = this.policy;
    const tool = added.get(name) ?? registry.own.get(name);
    return tool && !hides(tool, this.requester.principal) ? tool : undefined;
  }

  allAdmitted(): Tool[] {
    const { added, registry } = this.policy;
    return [...new Set([...registry.own.keys(), ...added.keys()])].flatMap((name) => this.admitted(name) ?? []);
  }

  read<T>(look: (view: View) => T): Promise<T> {
    return this.runtime.store.read(this.tenant, look);
  }

  /** A transaction that also keeps the session and its exposure alive. */
  transact<T>(work: (tx: Transaction) => T): Promise<T> {
    return this.runtime.store.transact(this.tenant, (tx) => {
      keepAlive(tx, this.record);
      this.runtime.exposure.touch(tx, this.exposure);
      return work(tx);
    });
  }

  #policyWith(definitions: Definitions): SessionPolicy {
    const policy = this.runtime.policy.forTenant(this.tenant);
    return {
      ...policy,
      source: this.runtime.policy,
      limits: limitsFor(policy.document, this.record.agent, this.tenant, this.doorLimits),
      hides: compileAdmission(policy.document, this.record.agent, this.tenant),
      added: policy.registry.compile(definitions),
    };
  }
}
