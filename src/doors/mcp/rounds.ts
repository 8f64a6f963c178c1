import { randomUUID } from 'node:crypto';
import { INVALID_PARAMS, LOG_LEVEL_META_KEY, ProtocolError } from '@modelcontextprotocol/server';
import { fingerprintOf } from '../../base/digest.js';
import { type Exchange, metaOf, progressOf, type RequestContext } from './exchange.js';
import { type Fields, ignore, type Message } from './protocol.js';

const SUSPENDED_MS = 600_000;
const MAX_SUSPENDED = 1000;

interface InputRequest {
  readonly requests: Record<string, Message>;
  resolve(answers: Fields): void;
  reject(error: unknown): void;
}

/** One logical request, which may span several round trips. */
class PendingRequest implements Exchange {
  readonly #controller = new AbortController();
  readonly signal = this.#controller.signal;
  readonly meta: Exchange['meta'];
  readonly logLevel: Exchange['logLevel'];
  readonly progress: Exchange['progress'];
  readonly #result: Promise<Fields>;
  readonly #questions: InputRequest[] = [];
  #round?: RequestContext;
  #onQuestion = ignore;

  constructor(first: RequestContext, work: (exchange: Exchange) => Promise<Fields>) {
    this.#round = first;
    this.meta = metaOf(first);
    this.logLevel = (first.envelope as Fields | undefined)?.[LOG_LEVEL_META_KEY] as string | undefined;
    this.progress = progressOf(first, () => this.#round);
    this.#result = work(this).finally(() => this.#dropQuestions('The request has ended.'));
  }

  log: Exchange['log'] = (level, data, logger) => void this.#round?.log(level, data, logger).catch(ignore);

  ask(requests: Record<string, Message>): Promise<Fields> {
    return new Promise((resolve, reject) => {
      this.signal.throwIfAborted();
      this.#questions.push({ requests, resolve, reject });
      this.#onQuestion();
    });
  }

  /** Answers the input request that ended the previous round. */
  answer(answers: Fields = {}): void {
    const question = this.#questions.shift();
    const missing = Object.keys(question?.requests ?? {}).find((key) => !Object.hasOwn(answers, key));
    if (missing === undefined) question?.resolve(answers);
    else question?.reject(new Error(`The client did not answer the request \`${missing}\`.`));
  }

  /** Runs until the work has a result or a question. */
  async runRound(round: RequestContext): Promise<{ result: Fields } | { requests: Record<string, Message> }> {
    this.#round = round;
    round.signal.addEventListener('abort', this.cancel);
    if (round.signal.aborted) this.cancel();
    try {
      return await new Promise((resolve, reject) => {
        this.#result.then((result) => resolve({ result }), reject);
        this.#onQuestion = () => this.#questions[0] && resolve({ requests: this.#questions[0].requests });
        this.#onQuestion();
      });
    } finally {
      round.signal.removeEventListener('abort', this.cancel);
      this.#round = undefined;
    }
  }

  cancel = (): void => {
    this.#controller.abort(new Error('The client gave the request up.'));
    this.#dropQuestions('The client gave the request up.');
  };

  #dropQuestions(reason: string): void {
    for (const question of this.#questions.splice(0)) question.reject(new Error(reason));
  }
}

/**
 * The modern era's multi-round-trip requests. Work that needs input stays suspended here, inside the one call that the
 * gate admitted, so a retry never runs a tool again. The client holds only a random token, good once and for the
 * same request.
 */
export class MultiRoundRequests {
  readonly #suspended = new Map<string, { pending: PendingRequest; digest: string; timer: NodeJS.Timeout }>();

  async serve(request: Message, round: RequestContext, work: (exchange: Exchange) => Promise<Fields>): Promise<Fields> {
    const token = round.requestState();
    const pending = token === undefined ? new PendingRequest(round, work) : this.#resume(String(token), request, round);
    const step = await pending.runRound(round);
    if ('result' in step) return step.result;
    return {
      resultType: 'input_required',
      inputRequests: step.requests,
      requestState: this.#suspend(pending, request),
    };
  }

  get isWaiting(): boolean {
    return this.#suspended.size > 0;
  }

  close(): void {
    for (const token of this.#suspended.keys()) this.#take(token)?.cancel();
  }

  #suspend(pending: PendingRequest, request: Message): string {
    const [oldest = ''] = this.#suspended.keys();
    if (this.#suspended.size >= MAX_SUSPENDED) this.#take(oldest)?.cancel();
    const token = randomUUID();
    const timer = setTimeout(() => this.#take(token)?.cancel(), SUSPENDED_MS).unref();
    this.#suspended.set(token, { pending, digest: digestOf(request), timer });
    return token;
  }

  #resume(token: string, request: Message, round: RequestContext): PendingRequest {
    const pending = this.#suspended.get(token)?.digest === digestOf(request) && this.#take(token);
    if (!pending) {
      throw new ProtocolError(INVALID_PARAMS, 'Invalid or expired requestState', { reason: 'invalid_request_state' });
    }
    pending.answer(round.inputResponses);
    return pending;
  }

  #take(token: string): PendingRequest | undefined {
    const suspended = this.#suspended.get(token);
    this.#suspended.delete(token);
    clearTimeout(suspended?.timer);
    return suspended?.pending;
  }
}

const digestOf = ({ method, params = {} }: Message): string =>
  fingerprintOf({ method, name: params.name, uri: params.uri, arguments: params.arguments });
