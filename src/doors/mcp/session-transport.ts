import {
  isJsonContentType,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
  SUPPORTED_PROTOCOL_VERSIONS,
  type Transport,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import type { Backlog } from './backlog.js';
import { messageText } from './wire.js';

/** A call that takes longer gets a stream, whose keep-alives hold the connection open. */
const QUICK_MS = 250;

interface Started {
  answer(response: Response | Promise<Response>): void;
  /** Answers with a stream instead. Safe to repeat. */
  stream(): Promise<void>;
  isStreaming?: Promise<void>;
}

/**
 * A legacy session over HTTP. The SDK answers every request with a stream, which costs both sides more than all of the
 * gate's checks, or else none, which loses progress and elicitation. Here a call gets a stream once it needs one.
 */
export class SessionTransport extends WebStandardStreamableHTTPServerTransport {
  /** The calls that are running, and that the SDK's transport has not been told of. */
  readonly #started = new Map<RequestId | undefined, Started>();
  #deliver?: Transport['onmessage'];

  constructor(
    options: ConstructorParameters<typeof WebStandardStreamableHTTPServerTransport>[0],
    private readonly backlog: Backlog,
  ) {
    super(options);
  }

  override async start(): Promise<void> {
    const deliver = this.onmessage;
    this.#deliver = deliver;
    this.onmessage = (message, extra) => {
      const isRunning = 'method' in message && 'id' in message && this.#started.has(message.id);
      if (!isRunning) deliver?.(message, extra);
    };
    await super.start();
  }

  async handle(request: Request, body: unknown): Promise<Response> {
    const message = (body ?? {}) as JSONRPCRequest;
    if (isPlainCall(request, message) && !this.#started.has(message.id)) return this.#call(request, message);
    const response = await this.handleRequest(request, { parsedBody: body });
    if (message.method === 'notifications/cancelled') {
      // A cancelled request gets no answer, so nothing else would end its stream.
      const id = message.params?.requestId as RequestId;
      await this.#started.get(id)?.stream();
      this.closeSSEStream(id);
    }
    return this.backlog.send(response);
  }

  override async send(message: JSONRPCMessage, options?: { relatedRequestId?: RequestId }): Promise<void> {
    const isAnswer = !('method' in message);
    const call = this.#started.get(isAnswer ? message.id : options?.relatedRequestId);
    if (call && isAnswer && !call.isStreaming) {
      this.#started.delete(message.id);
      return call.answer(this.backlog.json(messageText(message)));
    }
    await call?.stream();
    await super.send(message, options);
  }

  #call(request: Request, message: JSONRPCRequest): Promise<Response> {
    return new Promise((resolve) => {
      const call: Started = {
        answer(response) {
          clearTimeout(timer);
          resolve(response);
        },
        stream: () => {
          call.isStreaming ??= this.handleRequest(request, { parsedBody: message }).then((response) => {
            this.#started.delete(message.id);
            call.answer(this.backlog.send(response));
          });
          return call.isStreaming;
        },
      };
      const timer = setTimeout(call.stream, QUICK_MS);
      this.#started.set(message.id, call);
      this.#deliver?.(message);
    });
  }
}

/** Whatever else comes is left to the SDK, to serve or to refuse. */
function isPlainCall({ headers }: Request, { method, id }: JSONRPCRequest): boolean {
  if (method !== 'tools/call' || id === undefined) return false;
  const accepted = headers.get('accept') ?? '';
  return (
    accepted.includes('application/json') &&
    accepted.includes('text/event-stream') &&
    isJsonContentType(headers.get('content-type')) &&
    SUPPORTED_PROTOCOL_VERSIONS.includes(headers.get('mcp-protocol-version') ?? '')
  );
}
