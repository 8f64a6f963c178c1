import { METHOD_NOT_FOUND, ProtocolError, type Root } from '@modelcontextprotocol/server';
import { mapStrings } from '../../base/json.js';
import type { Presenter } from '../../screen/types.js';
import type { GatewayContext } from './context.js';
import type { Exchange } from './exchange.js';
import { type Fields, ignore, type Message } from './protocol.js';
import { cutRoots } from './roots.js';
import type { Upstream } from './upstream/upstream.js';

const CAPABILITY_OF = new Map<string, 'elicitation' | 'sampling' | 'roots'>([
  ['elicitation/create', 'elicitation'],
  ['sampling/createMessage', 'sampling'],
  ['roots/list', 'roots'],
]);
const MAX_DEFERRED = 16;
const MAX_OPEN = 100;
/** Encoded media, and the address that the user is to open, which may carry a one-time token. */
const KEPT_AS_SENT = new Set(['data', 'url']);

const presentRequest: Presenter = (params, screener) => ({
  text: '',
  value: mapStrings(params, (text, path) => (KEPT_AS_SENT.has(path.at(-1) ?? '') ? text : screener.text(text))),
});

/** A server's requests to the client: for the user's input, for the model's, and for the client's roots. */
export class ClientInput {
  readonly #deferred: ((exchange: Exchange) => Promise<unknown>)[] = [];
  #open = 0;

  constructor(private readonly context: GatewayContext) {}

  async ask(
    upstream: Upstream,
    requests: Record<string, Message>,
    exchange?: Exchange,
    signal?: AbortSignal,
  ): Promise<Fields> {
    if (this.#open >= MAX_OPEN) throw new Error(`The client has ${MAX_OPEN} requests to answer already.`);
    this.#open++;
    const ask = exchange ? exchange.ask.bind(exchange) : (this.context.peer.ask ?? this.#defer);
    const answers = await Promise.all(
      Object.entries(requests).map(async ([key, request]) => [key, await this.#screen(upstream, request)]),
    )
      .then((screened) => ask(Object.fromEntries(screened), signal))
      .finally(() => this.#open--);
    return Object.fromEntries(
      Object.entries(requests).map(([key, { method }]) => {
        const answer = answers[key] as Fields;
        if (method !== 'roots/list') return [key, answer];
        return [key, { ...answer, roots: cutRoots(answer.roots as Root[], this.context.gate.workspace) }];
      }),
    );
  }

  /** Sends the deferred server requests. A modern client can be asked only during one of its own requests. */
  async sendDeferred(exchange: Exchange): Promise<void> {
    for (const ask of this.#deferred.splice(0)) await ask(exchange).catch(ignore);
  }

  #defer: Exchange['ask'] = (requests, signal) =>
    new Promise((resolve, reject) => {
      if (this.#deferred.length >= MAX_DEFERRED) throw new Error('The client cannot be asked now.');
      this.#deferred.push(async (exchange) =>
        signal?.aborted ? reject(signal.reason) : exchange.ask(requests).then(resolve, reject),
      );
    });

  async #screen({ spec, clientCapabilities }: Upstream, { method, params }: Message): Promise<Message> {
    const capability = CAPABILITY_OF.get(method);
    if (!capability || !clientCapabilities[capability]) {
      throw new ProtocolError(METHOD_NOT_FOUND, `\`${method}\` is not available through this gateway`);
    }
    if (capability === 'roots') return { method, params };
    const source = `${spec.name} ${capability}`;
    const { value, withheld } = await this.context.session.observe({ source, value: params, present: presentRequest });
    if (withheld) throw new Error('The request was withheld, because it looks like a prompt injection.');
    const screened = value as Fields;
    // The client names the gateway as the one who asks, so the message has to name the server.
    if (capability === 'elicitation' && this.context.specs.length > 1)
      screened.message = `[${spec.name}] ${screened.message}`;
    return { method, params: screened };
  }
}
