import type { IncomingMessage } from 'node:http';
import type { z } from 'zod';
import { GateError, messageOf } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import { parseExact, quoteLongIntegers } from '../../../base/long-integers.js';
import { problemsIn } from '../../../policy/validate.js';
import type { RequestSlot } from './open-requests.js';
import type { HttpContext, Route } from './route.js';

const SMALL_BODY = 64 * 1024;
const LARGE_BODY = 32 * 1024 * 1024;
const MOST_PROBLEMS = 5;
/** A tool's own data, whose long integers are carried exactly. */
const EXACT_FIELDS = ['args', 'result', 'value'];
const utf8 = new TextDecoder('utf-8', { fatal: true });

const tooLarge = (limit: number): GateError =>
  new GateError('too_large', `the body of this request may hold at most ${limit} bytes`);

function bytesOf(incoming: IncomingMessage, limit: number, slot?: RequestSlot): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const collect = (chunk: Buffer): void => {
      chunks.push(chunk);
      size += chunk.length;
      const refusal = size > limit ? tooLarge(limit) : slot?.take(chunk.length);
      if (!refusal) return;
      incoming.off('data', collect);
      chunks.length = 0;
      reject(refusal);
    };
    const brokeOff = (): void => reject(new GateError('invalid_input', 'the body broke off'));
    if (Number(incoming.headers['content-length']) > limit) return reject(tooLarge(limit));
    if (incoming.destroyed) return brokeOff();
    incoming.on('data', collect).on('error', brokeOff);
    incoming.on('end', () => resolve(Buffer.concat(chunks)));
  });
}

function parsed(bytes: Buffer): unknown {
  try {
    const text = utf8.decode(bytes) || '{}';
    const body = JSON.parse(text);
    if (!isRecord(body) || quoteLongIntegers(text) === text) return body;
    const exact = Object.entries(parseExact(text) as object).filter(([key]) => EXACT_FIELDS.includes(key));
    return { ...body, ...Object.fromEntries(exact) };
  } catch (error) {
    throw new GateError('invalid_input', `the body is not JSON in UTF-8: ${messageOf(error)}`);
  }
}

function valid(schema: z.ZodType, value: unknown): unknown {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const problems = problemsIn(schema, value).slice(0, MOST_PROBLEMS);
  const told = problems.map(({ path, message }) => `${path.join('.') || 'the body'}: ${message}`.slice(0, 400));
  throw new GateError('invalid_input', told.join('; '));
}

/** The validated query of a GET, or body of another request. A blank query value, as a form sends it, is not given. */
export async function inputOf(
  { input, method, large, raw, bytes }: Route,
  http: HttpContext,
  slot?: RequestSlot,
): Promise<unknown> {
  if (raw || bytes) return bytesOf(http.env.incoming, bytes ?? LARGE_BODY, slot);
  if (!input) return undefined;
  if (method !== 'GET')
    return valid(input, parsed(await bytesOf(http.env.incoming, large ? LARGE_BODY : SMALL_BODY, slot)));
  return valid(input, Object.fromEntries(Object.entries(http.req.query()).filter(([, value]) => value !== '')));
}
