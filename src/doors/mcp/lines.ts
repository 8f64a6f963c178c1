import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import { ignore, MAX_MESSAGE_BYTES, type Pace } from './protocol.js';
import { messageText, parseMessage } from './wire.js';

const NEWLINE = 10;
const MAX_JUNK_A_SECOND = 10_000;

/**
 * JSON-RPC in lines over a pair of streams. Unlike the SDK's stdio transports it outlasts the end of its input, so
 * that running calls can still answer, and stops reading after too many invalid lines instead of stalling every other connection.
 */
export abstract class LineTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onclose?: () => void;
  onerror?: (error: Error) => void;

  #output?: Writable;
  #draining?: Promise<void>;
  #partial: Buffer[] = [];
  #partialBytes = 0;
  #junk = { lines: 0, since: 0 };

  abstract start(): Promise<void>;
  abstract close(): Promise<void>;
  /** The other side broke a limit, and nothing more is read from it. */
  protected abstract overrun(problem: string): void;

  protected attach(input: Readable, output: Writable, pace?: Pace): void {
    this.#output = output;
    input.on('data', (chunk: Buffer) => {
      const problem = this.#take(chunk);
      if (problem) {
        input.destroy();
        return this.overrun(problem);
      }
      const wait = pace?.();
      if (!wait) return;
      input.pause();
      void wait.then(() => input.resume());
    });
    input.once('end', () => this.#partialBytes > 0 && this.#take(Buffer.of(NEWLINE)));
    for (const stream of [input, output]) stream.on('error', (error) => this.onerror?.(error));
  }

  /** Characters that the other side has yet to read. */
  protected get unread(): number {
    return this.#output?.writableLength ?? 0;
  }

  /** While more than `most` characters are unread, a promise that they all have been read. */
  caughtUp(most: number): Promise<void> | undefined {
    if (!this.#output || this.unread <= most) return undefined;
    this.#draining ??= once(this.#output, 'drain')
      .catch(ignore)
      .then(() => {
        this.#draining = undefined;
      });
    return this.#draining;
  }

  protected receive(message: JSONRPCMessage): void {
    this.onmessage?.(message);
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#output?.write(`${messageText(message)}\n`);
  }

  #take(chunk: Buffer): string | undefined {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const line = this.#partialBytes
        ? Buffer.concat([...this.#partial.splice(0), chunk.subarray(0, end)]).toString()
        : chunk.toString('utf8', start, end);
      this.#partialBytes = 0;
      start = end + 1;
      if (!this.#deliver(line) && this.#flooded()) return `wrote over ${MAX_JUNK_A_SECOND} lines of junk in a second`;
    }
    if (start < chunk.length) {
      this.#partial.push(chunk.subarray(start));
      this.#partialBytes += chunk.length - start;
    }
    return this.#partialBytes > MAX_MESSAGE_BYTES ? `sent a message of over ${MAX_MESSAGE_BYTES} bytes` : undefined;
  }

  /** The SDK checks the shape of each message. */
  #deliver(line: string): boolean {
    try {
      const message = parseMessage(line.trimStart()) as JSONRPCMessage;
      if (message.jsonrpc !== '2.0') return false;
      this.receive(message);
      return true;
    } catch {
      return false;
    }
  }

  #flooded(): boolean {
    const now = Date.now();
    if (now - this.#junk.since > 1000) this.#junk = { lines: 0, since: now };
    return ++this.#junk.lines > MAX_JUNK_A_SECOND;
  }
}
