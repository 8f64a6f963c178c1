import { valuesAt } from '../../base/dot-path.js';
import { quoteLongIntegers } from '../../base/long-integers.js';
import { visible } from '../../base/visible.js';
import type { Reply, Request } from './exchange.js';

/** A reply's JSON, or what is wrong with it. A problem never quotes the reply. */
export type ParsedReply =
  | {
      /** Integers that a double cannot hold, such as 64-bit ids, are strings here. */
      readonly value: unknown;
      /** The same with those integers as numbers. */
      readonly rounded: unknown;
      readonly problem?: undefined;
    }
  | { readonly problem: string };

/** Something that a reply must carry at a dot path, if the policy gives one. */
export interface Binding {
  readonly path: string | undefined;
  readonly expected: string;
  readonly what: string;
}

const MAX_REASON_LENGTH = 300;
const utf8 = new TextDecoder('utf-8', { fatal: true });

export const isSuccess = (reply: Reply): boolean => reply.status >= 200 && reply.status < 300;

export function parseReply({ body }: Reply, request: Request): ParsedReply {
  if (!body) return { problem: `is larger than ${request.maxBytes} bytes` };
  if (body.length === 0) return { problem: 'is empty' };
  try {
    const text = withoutCredential(utf8.decode(body), request);
    const rounded: unknown = JSON.parse(text);
    const exact = quoteLongIntegers(text);
    return { rounded, value: exact === text ? rounded : JSON.parse(exact) };
  } catch {
    return { problem: 'is not JSON' };
  }
}

/** A back end may quote the token back, even in a declared field. A very short one would match ordinary text. */
function withoutCredential(text: string, request: Request): string {
  const credential = request.headers.authorization?.split(' ').at(-1) ?? '';
  return credential.length < 12 ? text : text.replaceAll(credential, '[redacted]');
}

export function bindingProblem(value: unknown, bindings: readonly Binding[]): string | undefined {
  for (const { path, expected, what } of bindings) {
    const matches = (found: unknown): boolean => (Number.isSafeInteger(found) ? String(found) : found) === expected;
    if (path !== undefined && !valuesAt(value, path.split('.')).every(matches))
      return `does not name ${what} at \`${path}\``;
  }
  return undefined;
}

/** The one field of a refusal that the policy lets the model read. */
export function declaredReason(reading: ParsedReply, path: string | undefined): string | undefined {
  if (path === undefined || reading.problem !== undefined) return undefined;
  const reasons = valuesAt(reading.value, path.split('.')).filter(
    (found) => typeof found === 'string' || typeof found === 'number',
  );
  return visible(reasons.join('; ').slice(0, MAX_REASON_LENGTH)) || undefined;
}
