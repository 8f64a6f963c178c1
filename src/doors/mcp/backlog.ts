import { INTERNAL_ERROR } from '@modelcontextprotocol/server';
import { parsedJson } from '../../base/json.js';
import { unmarkLongIntegers } from '../../base/long-integers.js';
import { type Fields, ignore } from './protocol.js';
import { messageText } from './wire.js';

/** In characters. A response of up to `small` goes straight to its socket, and is not counted. */
const UNREAD = { small: 64 * 1024, ofStream: 4 * 1024 * 1024, ofClient: 64 * 1024 * 1024 };
const DROPPED = {
  code: INTERNAL_ERROR,
  message: 'The request was carried out, but its answer was dropped: the client has left too much unread.',
};
const CHANGE_NOTICE = /^notifications\/\w+\/(list_changed|updated)$/;
const REPORT = /^notifications\/(message|progress)$/;

const messageIn = (text: string): Fields | undefined => parsedJson(text.slice(text.indexOf('{'))) as Fields | undefined;
const droppedAnswer = (answer?: Fields): string => messageText({ jsonrpc: '2.0', id: answer?.id, error: DROPPED });

/** A response's body, which counts each text until the socket has taken it. */
class CountedBody {
  unread = 0;
  /** The notices of changes that are still queued. */
  readonly notices = new Set<string>();
  readonly stream: ReadableStream<Uint8Array>;
  #queued = '';
  #hasEnded = false;
  #wake = ignore;

  constructor(
    private readonly total: { unread: number },
    onCancel = ignore,
  ) {
    const cancel = (): void => {
      this.#hasEnded = true;
      this.#count(-this.unread);
      onCancel();
    };
    this.stream = new ReadableStream({ pull: (output) => this.#pull(output), cancel }, { highWaterMark: 0 });
  }

  write(text: string): void {
    if (this.#hasEnded) return;
    this.#queued += text;
    this.#count(text.length);
    this.#wake();
  }

  end(): void {
    this.#hasEnded = true;
    this.#wake();
  }

  #count(length: number): void {
    this.unread += length;
    this.total.unread += length;
  }

  async #pull(output: ReadableStreamDefaultController<Uint8Array>): Promise<void> {
    this.#count(this.#queued.length - this.unread);
    if (!this.#queued && !this.#hasEnded) await new Promise<void>((resolve) => (this.#wake = resolve));
    if (!this.#queued) return output.close();
    output.enqueue(Buffer.from(this.#queued));
    this.#queued = '';
    this.notices.clear();
  }
}

/**
 * Bounds what one HTTP client has left unread. The SDK's streams queue without limit, and holding the server back would
 * stall the client's other requests and a shared server's other clients. So a stream that is behind loses logs and
 * progress, and gets each notice of a change once.
 */
export class Backlog {
  readonly #total = { unread: 0 };

  constructor(private readonly warn: (text: string) => void) {}

  /** One of the SDK's responses, with its long integers restored. */
  async send(response: Response): Promise<Response> {
    const { status, headers } = response;
    const type = headers.get('content-type') ?? '';
    if (type.startsWith('application/json')) return this.json(unmarkLongIntegers(await response.text()), status);
    if (!response.body || !type.startsWith('text/event-stream')) return response;
    const events = response.body.getReader();
    const body = new CountedBody(this.#total, () => void events.cancel().catch(ignore));
    void this.#copy(events, body).finally(() => body.end());
    return new Response(body.stream, { status, headers });
  }

  json(text: string, status = 200): Response {
    const init = { status, headers: { 'content-type': 'application/json' } };
    if (text.length <= UNREAD.small) return new Response(text, init);
    if (this.#total.unread > UNREAD.ofClient) return new Response(droppedAnswer(messageIn(text)), init);
    const body = new CountedBody(this.#total);
    body.write(text);
    body.end();
    return new Response(body.stream, init);
  }

  /** The SDK writes one event to a chunk. */
  async #copy(events: ReadableStreamDefaultReader<Uint8Array>, body: CountedBody): Promise<void> {
    let hasWarned = false;
    for (let read = await events.read(); !read.done; read = await events.read()) {
      const event = unmarkLongIntegers(Buffer.from(read.value).toString());
      const isFull = this.#total.unread > UNREAD.ofClient && body.unread + event.length > UNREAD.small;
      const kept = isFull || body.unread > UNREAD.ofStream ? whenBehind(event, body.notices, isFull) : event;
      if (kept) body.write(kept);
      if (kept === event || hasWarned) continue;
      hasWarned = true;
      this.warn('A client is not reading its stream, so messages to it are dropped.');
    }
  }
}

function whenBehind(event: string, notices: Set<string>, isFull: boolean): string | undefined {
  const message = messageIn(event);
  if (!message) return undefined;
  if (!message.method) return isFull ? `event: message\ndata: ${droppedAnswer(message)}\n\n` : event;
  if (isFull || REPORT.test(String(message.method)) || notices.has(event)) return undefined;
  if (CHANGE_NOTICE.test(String(message.method))) notices.add(event);
  return event;
}
