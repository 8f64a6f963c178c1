import { once } from 'node:events';
import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import { errorReply } from './errors.js';

const KEEP_ALIVE_MS = 10_000;

/** The reply to the program. Its status goes out with the first bytes, so until then an error can still replace it. */
export class Downstream {
  headers: OutgoingHttpHeaders = {};
  isStream = false;

  constructor(
    private readonly outgoing: ServerResponse,
    /** Aborts when the program leaves. */
    readonly left: AbortSignal,
  ) {}

  /** Resolves once the program is ready for more. */
  async write(data: string | Buffer): Promise<void> {
    if (data.length === 0) return;
    this.#start(200);
    if (!this.outgoing.write(data)) await once(this.outgoing, 'drain', { signal: this.left });
  }

  end(data: string | Buffer, status = 200): void {
    if (!this.outgoing.headersSent) this.headers['content-length'] = Buffer.byteLength(data);
    this.#start(status);
    this.outgoing.end(data);
  }

  /** Sends what a client ignores, a comment or space before the JSON, for as long as `work` takes. */
  async keepAlive(work: Promise<void>): Promise<void> {
    const timer = setInterval(() => {
      this.#start(200);
      this.outgoing.write(this.isStream ? ': waiting for a person\n\n' : '\n');
    }, KEEP_ALIVE_MS);
    await work.finally(() => clearInterval(timer));
  }

  /** Once the status is out, a stream can still carry the error. Then the connection is cut, which no client misses. */
  fail(status: number, body: string, headers: OutgoingHttpHeaders): void {
    if (!this.outgoing.headersSent) {
      this.headers = headers;
      this.end(body, status);
    } else {
      const event = this.isStream ? `event: error\ndata: ${body.replace(/[\r\n]+/g, ' ')}\n\n` : '';
      this.outgoing.write(event, () => this.outgoing.destroy());
    }
  }

  /** Gives the status. */
  refuse(error: unknown): number {
    const { status, body } = errorReply(error);
    this.fail(status, body, { 'content-type': 'application/json', 'x-should-retry': String(status >= 500) });
    return status;
  }

  #start(status: number): void {
    if (!this.outgoing.headersSent) this.outgoing.writeHead(status, this.headers);
  }
}
