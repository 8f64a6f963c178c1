import { randomUUID } from 'node:crypto';
import { INVALID_PARAMS, LOG_LEVEL_META_KEY, ProtocolError } from '@modelcontextprotocol/server';
import { fingerprintOf } from '../../base/digest.js';
import { type Exchange, metaOf, progressOf, type RequestContext } from './exchange.js';
import { type Fields, ignore, type Message } from './protocol.js';

const PARKED_MS = 600_000;
const MOST_PARKED = 1000;

interface Question {
  readonly requests: Record<string, Message>;
  resolve(answers: Fields): void;
  reject(error: unknown): void;
}

/** One piece of work, which the client may attend over several requests. */
class Flow implements Exchange {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly meta: Exchange['meta'];
  readonly logLevel: Exchange['logLevel'];
  readonly progress: Exchange['progress'];
  readonly #result: Promise<Fields>;
  readonly #questions: Question[] = [];
  #leg?: RequestContext;
  #onQuestion = ignore;

  constructor(first: RequestContext, work: (exchange: Exchange) => Promise<Fields>) {
    this.#leg = first;
    this.meta = metaOf(first);
    this.logLevel = (first.envelope as Fields | undefined)?.[LOG_LEVEL_META_KEY] as string | undefined;
    this.progress = progressOf(first, () => this.#leg);
    this.#result = work(this);
  }

  log: Exchange['log'] = (level, data, logger) => void this.#leg?.log(level, data, logger).catch(ignore);

  ask(requests: Record<string, Message>): Promise<Fields> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.#questions.push({ requests, resolve, reject });
      this.#onQuestion();
    });
  }

  /** Answers the question that ended the leg before. */
  answer(answers: Fields = {}): void {
    const question = this.#questions.shift();
    const missing = Object.keys(question?.requests ?? {}).find((key) => !Object.hasOwn(answers, key));
    if (missing === undefined) question?.resolve(answers);
    else question?.reject(new Error(`The client did not answer the request \`${missing}\`.`));
  }

  /** Runs until the work has a result or a question. */
  async attend(leg: RequestContext): Promise<{ result: Fields } | { requests: Record<string, Message> }> {
    this.#leg = leg;
    leg.signal.addEventListener('abort', this.abandon);
    if (leg.signal.aborted) this.abandon();
    try {
      return await new Promise((resolve, reject) => {
        this.#result.then((result) => resolve({ result }), reject);
        this.#onQuestion = () => this.#questions[0] && resolve({ requests: this.#questions[0].requests });
        this.#onQuestion();
      });
    } finally {
      leg.signal.removeEventListener('abort', this.abandon);
      this.#leg = undefined;
    }
  }

  abandon = (): void => {
    this.#controller.abort(new Error('The client gave the request up.'));
    for (const question of this.#questions.splice(0)) question.reject(this.signal.reason);
  };
}

/**
 * The modern era's multi-round-trip requests. Work that needs input stays parked here, inside the one call that the
 * gate admitted, so a retry never runs a tool again. The client holds only a random ticket, good once and for the
 * same request.
 */
export class Rounds {
  readonly #parked = new Map<string, { flow: Flow; digest: string; timer: NodeJS.Timeout }>();

  async serve(request: Message, leg: RequestContext, work: (exchange: Exchange) => Promise<Fields>): Promise<Fields> {
    const ticket = leg.requestState();
    const flow = ticket === undefined ? new Flow(leg, work) : this.#resume(String(ticket), request, leg);
    const step = await flow.attend(leg);
    if ('result' in step) return step.result;
    return { resultType: 'input_required', inputRequests: step.requests, requestState: this.#park(flow, request) };
  }

  close(): void {
    for (const ticket of this.#parked.keys()) this.#take(ticket)?.abandon();
  }

  #park(flow: Flow, request: Message): string {
    const [oldest = ''] = this.#parked.keys();
    if (this.#parked.size >= MOST_PARKED) this.#take(oldest)?.abandon();
    const ticket = randomUUID();
    const timer = setTimeout(() => this.#take(ticket)?.abandon(), PARKED_MS).unref();
    this.#parked.set(ticket, { flow, digest: digestOf(request), timer });
    return ticket;
  }

  #resume(ticket: string, request: Message, leg: RequestContext): Flow {
    const flow = this.#parked.get(ticket)?.digest === digestOf(request) && this.#take(ticket);
    if (!flow) {
      throw new ProtocolError(INVALID_PARAMS, 'Invalid or expired requestState', { reason: 'invalid_request_state' });
    }
    flow.answer(leg.inputResponses);
    return flow;
  }

  #take(ticket: string): Flow | undefined {
    const parked = this.#parked.get(ticket);
    this.#parked.delete(ticket);
    clearTimeout(parked?.timer);
    return parked?.flow;
  }
}

const digestOf = ({ method, params = {} }: Message): string =>
  fingerprintOf({ method, name: params.name, uri: params.uri, arguments: params.arguments });
