import { randomUUID } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Document, isMap, isSeq, parseDocument, type YAMLMap } from 'yaml';
import { canonicalJson } from '../base/digest.js';
import { GateError } from '../base/errors.js';
import { isRecord } from '../base/json.js';
import { loadPolicy } from './load.js';
import type { PolicyDocument } from './schema/index.js';
import type { LoadedPolicy } from './types.js';

const own = (holder: unknown, key: string): unknown =>
  isRecord(holder) && Object.hasOwn(holder, key) ? holder[key] : undefined;

function newItems(list: unknown, items: readonly unknown[]): unknown[] {
  const present = new Set([list].flat().map(canonicalJson));
  return items.filter((item) => !present.has(canonicalJson(item)));
}

/** What the file must mean after a change. */
function merged(value: unknown, change: unknown): unknown {
  if (Array.isArray(change)) return Array.isArray(value) ? [...value, ...newItems(value, change)] : change;
  if (!isRecord(change) || !isRecord(value)) return change;
  return {
    ...value,
    ...Object.fromEntries(Object.entries(change).map(([key, item]) => [key, merged(own(value, key), item)])),
  };
}

/** The changes as one. They are joined by halves, since each merge copies what it adds to. */
function joined(changes: readonly PolicyDocument[]): PolicyDocument {
  if (changes.length < 2) return changes[0] ?? {};
  const half = changes.length >> 1;
  return merged(joined(changes.slice(0, half)), joined(changes.slice(half))) as PolicyDocument;
}

/** @param value What `map` means, with its aliases and merge keys resolved. */
function apply(document: Document, map: YAMLMap, value: unknown, change: Record<string, unknown>, depth: number): void {
  for (const [key, item] of Object.entries(change)) {
    const [node, current] = [map.get(key, true) as unknown, own(value, key)];
    if (isRecord(item) && depth === 0 && !current) {
      map.set(key, document.createNode({}));
      apply(document, map.get(key, true) as unknown as YAMLMap, {}, item, 1);
    } else if (isRecord(item) && isMap(node)) {
      if (node.items.length === 0 && depth === 0) node.flow = false;
      apply(document, node, current, item, depth + 1);
    } else if (Array.isArray(item) && isSeq(node)) {
      for (const added of newItems(current, item)) node.add(document.createNode(added));
    } else {
      const result = merged(current, item);
      map.set(
        key,
        typeof result === 'object'
          ? document.createNode(result, { flow: depth > 0, aliasDuplicateObjects: false })
          : result,
      );
    }
  }
}

function editedText(file: string, original: string, change: PolicyDocument): string {
  const document: Document = parseDocument(original.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'), {
    merge: true,
    uniqueKeys: false,
  });
  if (!isMap(document.contents)) {
    document.commentBefore ??= document.contents?.commentBefore ?? null;
    document.contents = document.createNode({});
  }
  const value: unknown = document.toJS({ maxAliasCount: -1 });
  const expected = merged(value, change);
  apply(document, document.contents as YAMLMap, value, change, 0);
  const text = file.endsWith('.json') ? `${JSON.stringify(expected, null, 2)}\n` : document.toString({ lineWidth: 0 });
  if (!isDeepStrictEqual(parseDocument(text, { merge: true, uniqueKeys: false }).toJS({ maxAliasCount: -1 }), expected))
    throw new GateError(
      'policy_invalid',
      `${file}: the change would also reach other entries, through a YAML anchor; make it by hand`,
    );
  return (
    (original.startsWith('\ufeff') ? '\ufeff' : '') + (original.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text)
  );
}

/**
 * Lays changes over a policy's file, which need not exist yet: maps merge, lists are added to, and comments stay.
 * The file is replaced only after the result has loaded and `record` has resolved, and only if nobody changed it meanwhile.
 */
export async function editPolicy(
  given: string,
  changes: readonly PolicyDocument[],
  record: (policy: LoadedPolicy) => Promise<void>,
): Promise<{ before: LoadedPolicy | undefined; after: LoadedPolicy }> {
  const before = existsSync(given) ? loadPolicy(given) : undefined;
  const file = before ? realpathSync(given) : resolve(given);
  const read = (): string => (existsSync(file) ? readFileSync(file, 'utf8') : '');
  const original = read();
  const temporary = `${file}.${randomUUID()}.tmp`;
  try {
    writeFileSync(temporary, editedText(file, original, joined(changes)), {
      flush: true,
      flag: 'wx',
      mode: before ? 0o600 : 0o666,
    });
    if (before) chmodSync(temporary, statSync(file).mode);
    await record(loadPolicy(temporary));
    if (read() !== original) throw new GateError('policy_changed', `${given} was edited meanwhile; try again`);
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
  return { before, after: loadPolicy(given) };
}
