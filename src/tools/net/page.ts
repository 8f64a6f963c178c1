import { type Dispatcher, fetch, type Response } from 'undici';
import { GateError, messageOf } from '../../base/errors.js';

const NOT_TEXT = /^(image\/(?!svg)|audio\/|video\/|font\/|application\/(pdf|zip|gzip|wasm|x-tar)\b)/i;

/** `url` is where the redirects ended. `body` is left out for pictures, sound and the like. */
export async function getPage(url: string, dispatcher: Dispatcher, maxBytes: number, signal: AbortSignal) {
  try {
    const response = await fetch(url, { dispatcher, signal, headers: { 'user-agent': 'gatelatch' } });
    const page = {
      url: response.url,
      status: response.status,
      contentType: response.headers.get('content-type') ?? '',
    };
    if (!NOT_TEXT.test(page.contentType)) return { ...page, ...(await readText(response, maxBytes)) };
    await response.body?.cancel();
    return page;
  } catch (error) {
    // `fetch` says only "fetch failed", and keeps the reason in `cause`.
    const cause = (error instanceof Error && error.cause) || error;
    if (cause instanceof GateError) throw cause;
    const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
    throw new Error(`The page could not be fetched: ${reason}`, { cause });
  }
}

/** The stream is already decompressed, and leaving the loop stops the download. */
async function readText(response: Response, maxBytes: number): Promise<{ body: string; truncated?: true }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > maxBytes) break;
  }
  const charset = /charset="?([\w-]+)/i.exec(response.headers.get('content-type') ?? '')?.[1];
  const body = new TextDecoder(charset).decode(Buffer.concat(chunks, Math.min(size, maxBytes)));
  return size > maxBytes ? { body, truncated: true } : { body };
}
