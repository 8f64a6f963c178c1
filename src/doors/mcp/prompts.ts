import { INVALID_PARAMS, ProtocolError } from '@modelcontextprotocol/server';
import { redacted } from './content.js';
import type { Exchange } from './exchange.js';
import { qualifiedName } from './names.js';
import type { Fields } from './protocol.js';
import type { Listing, Readables, ReadRequest } from './readables.js';

/** The servers' prompts, named like their tools. */
export class Prompts {
  constructor(private readonly readables: Readables) {}

  async list(): Promise<Fields> {
    const prompts = (await this.readables.list('prompts')).map((entry) => ({
      ...entry.item,
      name: this.#nameOf(entry),
    }));
    return { prompts: await redacted(this.readables.context.gate, prompts) };
  }

  async get(name: string, args: Fields | undefined, exchange: Exchange): Promise<Fields> {
    const request = await this.requestFor(name, args);
    return this.readables.read(request, exchange, ({ _prompt, ...checked }) => ({
      name: _prompt,
      arguments: args && checked,
    }));
  }

  /** `_prompt` is the prompt's name at its server. It is among the arguments so that an approval covers this prompt only. */
  async requestFor(name: string, args?: Fields): Promise<ReadRequest> {
    const find = async (cached: boolean) =>
      (await this.readables.list('prompts', cached)).find((entry) => this.#nameOf(entry) === name);
    const found =
      this.readables.context.specs.length === 1
        ? { upstream: this.readables.sole('prompts'), item: { name } }
        : ((await find(true)) ?? (await find(false)));
    const notFound = new ProtocolError(INVALID_PARAMS, `There is no prompt \`${name}\`.`);
    return {
      feature: 'prompts',
      upstream: found?.upstream,
      args: { ...args, _prompt: found?.item.name ?? name },
      notFound,
    };
  }

  #nameOf({ upstream, item }: Listing[number]): string {
    const name = String(item.name);
    return this.readables.context.specs.length === 1 ? name : qualifiedName(upstream.spec.name, name);
  }
}
