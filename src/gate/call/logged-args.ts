// What the log keeps of a call's arguments: a redacted copy, without the values that are labelled `log: digest`.
import { canonicalJson, sha256 } from '../../base/digest.js';
import { valuesAt } from '../../base/dot-path.js';
import { isRecord } from '../../base/json.js';
import type { ToolLabels } from '../../policy/schema/tool.js';
import { redactionMarker } from '../../screen/markers.js';
import type { Screen } from '../../screen/types.js';

export const NOT_LOGGED = redactionMarker('not-logged');
/** An invalid call can have any number of arguments. */
const MOST_DIGESTS = 64;

export interface Digest {
  readonly sha256: string;
  readonly bytes: number;
}

export interface LoggedArgs {
  readonly args: unknown;
  /** By argument name or dot path, for each value that was left out. */
  readonly argDigests?: Readonly<Record<string, Digest>>;
}

export const digestOf = (text: string): Digest => ({ sha256: sha256(text), bytes: Buffer.byteLength(text) });

/** Only for a value from `forLog`. */
export const hasNotLogged = (logged: unknown): boolean => (JSON.stringify(logged) ?? '').includes(NOT_LOGGED);

/** A value that lacks the path's shape goes whole, since it may hold the same data. */
function without(value: unknown, [part, ...rest]: readonly string[]): unknown {
  if (part === undefined || typeof value !== 'object' || value === null) return NOT_LOGGED;
  const inner = (key: string, item: unknown): unknown => (part === '*' || part === key ? without(item, rest) : item);
  if (Array.isArray(value)) return value.map((item, index) => inner(String(index), item));
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inner(key, item)]));
}

export function loggedArgs(
  screen: Screen,
  labels: Pick<ToolLabels, 'log' | 'args'> | undefined,
  args: unknown,
): LoggedArgs {
  const logged = screen.forLog(args);
  const isWhole = labels?.log === 'digest';
  const named = Object.keys(labels?.args ?? {}).filter((name) => labels?.args?.[name]?.log === 'digest');
  if (!isWhole && named.length === 0) return { args: logged };

  const names = isWhole ? Object.keys(isRecord(logged) ? logged : {}).slice(0, MOST_DIGESTS) : named;
  const pathOf = (name: string): string[] => (isWhole || (isRecord(args) && name in args) ? [name] : name.split('.'));
  const digests = names.flatMap((name) => {
    const values = valuesAt(args, pathOf(name)).filter((value) => value !== undefined);
    const value = name.includes('*') ? values : values[0];
    return values.length === 0 ? [] : [[name, digestOf(typeof value === 'string' ? value : jsonOf(value))] as const];
  });
  return {
    args: (isWhole ? [['*']] : named.map(pathOf)).reduce(without, logged),
    argDigests: Object.fromEntries(digests),
  };
}

/** A refused call's arguments may be anything. */
function jsonOf(value: unknown): string {
  try {
    return canonicalJson(value);
  } catch {
    return '';
  }
}
