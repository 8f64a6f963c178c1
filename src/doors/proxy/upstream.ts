import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Dispatcher } from 'undici';
import { messageOf } from '../../base/errors.js';
import type { UpstreamSettings } from '../../policy/schema/proxy.js';
import { upstreamFailed } from './errors.js';
import { chunksWithoutKeys, isLong, keysOf, withoutKeys } from './keys.js';

const MOST_REPLY_BYTES = 64 * 1024 * 1024;
/** Headers of one connection or of one encoding of the body. */
const PER_HOP = 'connection keep-alive te trailer transfer-encoding upgrade content-length content-encoding'.split(' ');
/** The headers in which SDKs send their key. */
const KEY_HEADERS = ['authorization', 'x-api-key', 'api-key'] as const;
const NOT_SENT = new Set([
  ...PER_HOP,
  ...KEY_HEADERS,
  'host',
  'cookie',
  'expect',
  'proxy-authorization',
  'gatelatch-session',
]);
/** A redirect that the program followed would take it round the gate. */
const NOT_RETURNED = new Set([...PER_HOP, 'set-cookie', 'location', 'alt-svc']);

/** With no real key in it. */
export interface UpstreamReply {
  readonly statusCode: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: AsyncIterable<Buffer>;
}

function without(headers: IncomingHttpHeaders, names: ReadonlySet<string>): IncomingHttpHeaders {
  const kept: IncomingHttpHeaders = {};
  for (const name of Object.keys(headers)) if (!names.has(name)) kept[name] = headers[name];
  return kept;
}

export const returnedHeaders = ({ headers }: UpstreamReply): IncomingHttpHeaders => without(headers, NOT_RETURNED);

/** The way to the upstream for one request of the program. */
export class Upstream {
  readonly #request: Omit<Dispatcher.RequestOptions, 'body'>;

  /** `path` holds the query too. The real key goes in the header that held the program's token. */
  constructor(
    private readonly dispatcher: Dispatcher,
    private readonly settings: UpstreamSettings,
    { method, headers: given }: IncomingMessage,
    path: string,
    signal: AbortSignal,
  ) {
    const { url, apiKey } = settings;
    const { origin, pathname } = new URL(url);
    const headers = { ...without(given, NOT_SENT), 'accept-encoding': 'identity' } as IncomingHttpHeaders;
    const holder = KEY_HEADERS.find((name) => given[name]);
    if (holder && apiKey) headers[holder] = holder === 'authorization' ? `Bearer ${apiKey}` : apiKey;
    for (const [name, value] of Object.entries(settings.headers ?? {})) headers[name.toLowerCase()] = value;
    this.#request = { origin, path: pathname.replace(/\/$/, '') + path, method: method ?? 'GET', headers, signal };
  }

  async send(body: string | Buffer | undefined): Promise<UpstreamReply> {
    const reply = await this.dispatcher.request({ ...this.#request, body }).catch((error: unknown) => {
      throw upstreamFailed(`cannot be reached: ${messageOf(error)}`);
    });
    const encoding = reply.headers['content-encoding'] ?? 'identity';
    if (encoding === 'identity') return this.#masked(reply);
    await reply.body.dump();
    throw upstreamFailed(`answered in the encoding \`${encoding}\`, which was not asked for`);
  }

  /** An error, or a route that describes the server, may quote the key. */
  #masked({ statusCode, headers, body }: Dispatcher.ResponseData): UpstreamReply {
    const keys = keysOf(this.settings).filter((key) => isLong(key) || statusCode >= 300);
    const masked = JSON.parse(withoutKeys(JSON.stringify(headers), keys.filter(isLong)));
    return { statusCode, headers: masked, body: chunksWithoutKeys(body, keys) };
  }
}

/** The body as it arrives, up to the limit on a model's reply. */
export async function* chunksOf({ body }: UpstreamReply): AsyncGenerator<Buffer> {
  let size = 0;
  try {
    for await (const chunk of body) {
      size += chunk.length;
      if (size > MOST_REPLY_BYTES) throw new Error(`it is over ${MOST_REPLY_BYTES} bytes`);
      yield chunk;
    }
  } catch (error) {
    throw upstreamFailed(`reply broke off: ${messageOf(error)}`);
  }
}

export async function wholeBody(reply: UpstreamReply): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of chunksOf(reply)) chunks.push(chunk);
  return Buffer.concat(chunks);
}
