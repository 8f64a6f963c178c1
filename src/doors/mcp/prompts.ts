import { INVALID_PARAMS, ProtocolError } from '@modelcontextprotocol/server';
import type { Presenter } from '../../screen/types.js';
import { redacted, screenBlock, screenDetails } from './content.js';
import type { Exchange } from './exchange.js';
import type { Library, Listing } from './library.js';
import { qualifiedName } from './names.js';
import type { Fields } from './protocol.js';
import type { Upstream } from './upstream/upstream.js';

/** The user picks a prompt for the model to follow, so its own text is not wrapped. What it embeds is. */
const presentPrompt: Presenter = (result, screener) => {
  const { messages, ...rest } = result as { messages: { role: string; content: Fields }[] };
  const screened = messages.map(({ role, content }) => ({
    role,
    content: screenBlock(content, screener, screener.text),
  }));
  return { text: '', value: { ...screenDetails(rest, screener), messages: screened } };
};

/** The servers' prompts, named like their tools. */
export class Prompts {
  constructor(private readonly library: Library) {}

  async list(): Promise<Fields> {
    const prompts = (await this.library.list('prompts')).map((entry) => ({ ...entry.item, name: this.#nameOf(entry) }));
    return { prompts: await redacted(this.library.scope.gate, prompts) };
  }

  async get(name: string, args: Fields | undefined, exchange: Exchange): Promise<Fields> {
    const owner = await this.ownerOf(name);
    await this.library.check(owner.upstream, 'prompts', args ?? {});
    const request = { method: 'prompts/get', params: { name: owner.name, arguments: args } };
    return this.library.read(owner.upstream, request, exchange, presentPrompt);
  }

  /** The prompt's server, and its name there. */
  async ownerOf(name: string): Promise<{ upstream: Upstream; name: string }> {
    const [first] = await this.library.offering('prompts');
    if (first && this.library.scope.specs.length === 1) return { upstream: first, name };
    for (const cached of [true, false]) {
      const found = (await this.library.list('prompts', cached)).find((entry) => this.#nameOf(entry) === name);
      if (found) return { upstream: found.upstream, name: String(found.item.name) };
    }
    throw new ProtocolError(INVALID_PARAMS, `There is no prompt \`${name}\`.`);
  }

  #nameOf({ upstream, item }: Listing[number]): string {
    const name = String(item.name);
    return this.library.scope.specs.length === 1 ? name : qualifiedName(upstream.spec.name, name);
  }
}
