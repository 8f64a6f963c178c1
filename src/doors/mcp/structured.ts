import { isRecord, mapStrings } from '../../base/json.js';
import { partsOf } from '../../base/schema-parts.js';
import type { JsonSchema } from '../../base/types.js';
import { screenEncoded } from '../../screen/encoded.js';
import { holdsMarker } from '../../screen/markers.js';
import type { Screener } from '../../screen/types.js';

const SHORTEST_FREE_TEXT = 64;
/** A script without spaces says as much in fewer characters. */
const SHORTEST_DENSE_TEXT = 24;
const DENSE_SCRIPT = /[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]/;

const OWN_TAG = /<untrusted:[\da-f]{16}>\n?|\n?<\/untrusted:[\da-f]{16}>/g;
const ESCAPED_TAG = /&lt;(?=\/?untrusted[:>])/gi;

const BRANCHES = ['anyOf', 'oneOf', 'if', 'then', 'else', 'not'];
const NARROWING = ['const', 'enum', 'format', 'pattern', 'maxLength', 'contentEncoding', 'contentMediaType'];

/** Excludes names, ids and encoded data, which a program may parse. */
const isFreeText = (text: string): boolean =>
  (text.length >= SHORTEST_FREE_TEXT && /\s/.test(text)) ||
  (text.length >= SHORTEST_DENSE_TEXT && DENSE_SCRIPT.test(text));

/** Structured content may repeat the result's blocks, with the files that are encoded in them. */
export function withBlobsScreened(value: unknown, screener: Screener): unknown {
  if (Array.isArray(value)) return value.map((item) => withBlobsScreened(item, screener));
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => {
    const isEncoded = typeof item === 'string' && (key === 'blob' || (key === 'data' && 'mimeType' in value));
    return [key, isEncoded ? screenEncoded(item, screener) : withBlobsScreened(item, screener)];
  });
  return Object.fromEntries(entries);
}

/** Takes the gate's own tags out of arguments, so that a client which edits a result and sends it back stores none. */
export const withoutTags = (args: unknown): unknown =>
  mapStrings(args, (text) => {
    const bare = text.replace(OWN_TAG, '');
    return bare === text ? text : bare.replace(ESCAPED_TAG, '<');
  });

/** Wraps the long free texts of screened structured content, wherever its schema would take any string. */
export function wrapFreeText(value: unknown, schema: JsonSchema | undefined, screener: Screener): unknown {
  return mapStrings(value, (text, path) => {
    const wraps = isFreeText(text);
    if (!wraps && !(schema && holdsMarker(text))) return text;
    const parts = schema ? schemasAt(schema, path) : [];
    if (!parts.some((part) => NARROWING.some((keyword) => keyword in part))) return wraps ? screener.wrap(text) : text;
    // An address with a redacted token in it must still be an address.
    const isAddress = parts.some(({ format }) => /^(uri|url|iri)/.test(String(format)));
    return isAddress && holdsMarker(text) ? text.replace(/[[\]]/g, encodeURIComponent) : text;
  });
}

/** Every schema that may apply to the value at `path`. A `const` or `enum` further up fixes all that is below it. */
function schemasAt(root: JsonSchema, path: readonly string[]): Record<string, unknown>[] {
  let parts = partsOf(root, root, BRANCHES);
  for (const step of path) {
    if (parts.some((part) => 'const' in part || 'enum' in part)) return parts;
    parts = parts.flatMap((part) => childrenOf(part, step)).flatMap((child) => partsOf(root, child, BRANCHES));
    parts = [...new Set(parts)];
  }
  return parts;
}

function childrenOf(part: Record<string, unknown>, step: string): unknown[] {
  const { properties, patternProperties, additionalProperties, unevaluatedProperties } = part;
  const listed = isRecord(properties) && Object.hasOwn(properties, step);
  return [
    ...(listed ? [properties[step]] : [additionalProperties, unevaluatedProperties]),
    ...(isRecord(patternProperties) ? Object.values(patternProperties) : []),
    ...[part.items, part.prefixItems, part.additionalItems, part.contains].flat(),
  ];
}
