import type { Principal } from '../base/types.js';
import { type Admission, compileAdmission } from '../decide/admit.js';
import type { Requester } from '../decide/compile.js';
import type { Tool } from '../decide/tool.js';
import { type Limits, limitsFor } from '../limits/settings.js';
import type { LimitSettings } from '../policy/schema/limits.js';
import type { Transaction } from '../store/types.js';
import type { CompiledPolicy } from './compiled-policy.js';
import type { Runtime } from './runtime.js';
import { keepAlive, type SessionRecord } from './session-record.js';
import type { Definitions } from './tool-registry.js';

/** What the policy in force means for one session. */
export interface Terms {
  readonly policy: CompiledPolicy;
  readonly limits: Limits;
  readonly hides: Admission;
  readonly added: ReadonlyMap<string, Tool>;
}

/** One session's place at the gate: who it acts for, and what it may see. */
export class SessionContext {
  readonly tenant: string;
  readonly requester: Requester;
  readonly scope: { readonly key: string; readonly idleMs: number };
  readonly lineage: readonly string[];
  #definitions: Definitions = {};
  #terms?: Terms;

  constructor(
    readonly runtime: Runtime,
    readonly record: SessionRecord,
    principal: Required<Principal>,
    readonly credential?: string,
    readonly doorLimits?: LimitSettings,
  ) {
    this.tenant = principal.tenant;
    this.requester = { principal, agent: record.agent, session: record.id, context: record.context };
    this.scope = { key: record.exposure, idleMs: record.idleMs };
    this.lineage = [record.id, ...record.ancestors];
  }

  get terms(): Terms {
    if (this.#terms?.policy !== this.runtime.policy) this.#terms = this.#termsWith(this.#definitions);
    return this.#terms;
  }

  useTools(definitions: Definitions): void {
    this.#terms = this.#termsWith(definitions);
    this.#definitions = definitions;
  }

  /** The tool of this name, if the session may see it. */
  admitted(name: string): Tool | undefined {
    const { added, policy, hides } = this.terms;
    const tool = added.get(name) ?? policy.registry.own.get(name);
    return tool && !hides(tool, this.requester.principal) ? tool : undefined;
  }

  allAdmitted(): Tool[] {
    const { added, policy } = this.terms;
    return [...new Set([...policy.registry.own.keys(), ...added.keys()])].flatMap((name) => this.admitted(name) ?? []);
  }

  /** A transaction that also keeps the session and its exposure alive. */
  transact<T>(work: (tx: Transaction) => T): Promise<T> {
    return this.runtime.store.transact(this.tenant, (tx) => {
      keepAlive(tx, this.record);
      this.runtime.exposure.touch(tx, this.scope);
      return work(tx);
    });
  }

  #termsWith(definitions: Definitions): Terms {
    const { policy } = this.runtime;
    const { document } = policy;
    return {
      policy,
      limits: limitsFor(document, this.record.agent, this.tenant, this.doorLimits),
      hides: compileAdmission(document, this.record.agent),
      added: policy.registry.compile(definitions),
    };
  }
}
