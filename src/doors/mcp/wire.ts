// The SDK reads and writes JSON itself, and would round long integers. Between the wire and the gate they are marked strings.
import { isRecord, mapStrings } from '../../base/json.js';
import { isLongInteger, marked, markLongIntegers, unmarked, unmarkLongIntegers } from '../../base/long-integers.js';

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

/** Rewrites each line of JSON in a body, whole or streamed as events. No JSON token spans two lines. */
function rewritten(response: Response, rewrite: (json: string) => string): Response {
  const type = response.headers.get('content-type') ?? '';
  const isStream = type.startsWith('text/event-stream');
  if (!response.body || !(isStream || type.startsWith('application/json'))) return response;
  const rewriteLines = (chunks: Uint8Array[]): Uint8Array => {
    const text = Buffer.concat(chunks).toString();
    return Buffer.from(isStream ? text.replace(/^data:[^\r\n]*/gm, rewrite) : rewrite(text));
  };
  let partial: Uint8Array[] = [];
  const lines = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      const end = Math.max(...LINE_ENDS.map((byte) => chunk.lastIndexOf(byte))) + 1;
      if (end > 0) output.enqueue(rewriteLines([...partial, chunk.subarray(0, end)]));
      if (end > 0) partial = [];
      partial.push(chunk.subarray(end));
    },
    flush: (output) => output.enqueue(rewriteLines(partial)),
  });
  const headers = new Headers(response.headers);
  headers.delete('content-length');
  const { status, statusText } = response;
  return new Response(response.body.pipeThrough(lines), { status, statusText, headers });
}

/** A server's reply, for the SDK's client. */
export const incoming = (response: Response): Response =>
  response.ok ? rewritten(response, markLongIntegers) : response;

/** A reply of the SDK's server, for the client. */
export const outgoing = (response: Response): Response => rewritten(response, unmarkLongIntegers);
