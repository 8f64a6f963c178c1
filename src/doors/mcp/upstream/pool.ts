import { fingerprintOf } from '../../../base/digest.js';
import { Instance, type InstanceOptions } from './instance.js';

/** The instances that no one client owns: those of `shared` servers, and those that only answer lists. */
export class InstancePool {
  readonly #instances = new Map<string, Instance>();

  /** The settings hold the server's credentials, so an instance serves one tenant with one set of them. */
  get(tenant: string, options: InstanceOptions): Instance {
    const key = fingerprintOf([tenant, options.spec, options.era, options.capabilities]);
    const instance = this.#instances.get(key) ?? new Instance(options);
    this.#instances.set(key, instance);
    return instance;
  }

  remove(instance: Instance): void {
    for (const [key, each] of this.#instances) if (each === instance) this.#instances.delete(key);
  }

  /** Stops those that have no user. */
  async prune(): Promise<void> {
    const unused = [...this.#instances.values()].filter(({ users }) => users.size === 0);
    for (const instance of unused) this.remove(instance);
    await Promise.all(unused.map((instance) => instance.stop()));
  }
}
