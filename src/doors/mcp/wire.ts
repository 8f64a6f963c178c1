// The SDK reads and writes JSON itself, and would round long integers. Between the wire and the gate they are marked strings.
import { isRecord, mapStrings } from '../../base/json.js';
import { isLongInteger, marked, markLongIntegers, unmarked, unmarkLongIntegers } from '../../base/long-integers.js';
import { MAX_MESSAGE_BYTES, type Pace } from './protocol.js';

const LINE_ENDS = [10, 13];

/** One message of a peer's. Some clients send `arguments: null` for none, which the SDK refuses. */
export function parseMessage(text: string): unknown {
  const message = JSON.parse(markLongIntegers(text));
  if (message?.params?.arguments === null) delete message.params.arguments;
  return message;
}

export const messageText = (message: unknown): string => unmarkLongIntegers(JSON.stringify(message));

/** A part of a message, with a bigint for each long integer. */
export const exact = (value: unknown): unknown => mapStrings(value, unmarked);

/** The same with the nearest double, which is enough to check a schema. */
export const rounded = <T>(value: T): T =>
  mapStrings(value, (text) => {
    const read = unmarked(text);
    return isLongInteger(read) ? Number(read) : text;
  }) as T;

/** Reverses `exact`. */
export function forWire(value: unknown): unknown {
  if (isLongInteger(value)) return marked(value);
  if (Array.isArray(value)) return value.map(forWire);
  return isRecord(value) ? Object.fromEntries(Object.entries(value).map(([key, item]) => [key, forWire(item)])) : value;
}

/** A server's reply, whole or streamed as events, for the SDK's client. No JSON token spans two lines. */
export function incoming(response: Response, pace?: Pace): Response {
  const type = response.headers.get('content-type') ?? '';
  const isStream = type.startsWith('text/event-stream');
  if (!response.ok || !response.body || !(isStream || type.startsWith('application/json'))) return response;
  const markLines = (chunks: Uint8Array[]): Uint8Array => {
    const text = Buffer.concat(chunks).toString();
    return Buffer.from(isStream ? text.replace(/^data:[^\r\n]*/gm, markLongIntegers) : markLongIntegers(text));
  };
  const partial: Uint8Array[] = [];
  let partialBytes = 0;
  const lines = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      const end = isStream ? Math.max(...LINE_ENDS.map((byte) => chunk.lastIndexOf(byte))) + 1 : 0;
      if (end > 0) output.enqueue(markLines([...partial.splice(0), chunk.subarray(0, end)]));
      partial.push(chunk.subarray(end));
      partialBytes = (end > 0 ? 0 : partialBytes) + chunk.length - end;
      if (partialBytes > MAX_MESSAGE_BYTES) throw new Error(`it sent a message of over ${MAX_MESSAGE_BYTES} bytes`);
      return pace?.();
    },
    flush: (output) => output.enqueue(markLines(partial)),
  });
  const headers = new Headers(response.headers);
  headers.delete('content-length');
  const { status, statusText } = response;
  return new Response(response.body.pipeThrough(lines), { status, statusText, headers });
}
