import { readFileSync, statSync } from 'node:fs';
import { isMap, isNode, isScalar, isSeq, LineCounter, parseDocument } from 'yaml';
import { messageOf } from '../base/errors.js';
import { policyError } from './problems.js';

const MOST_BYTES = 2 * 1024 * 1024;
const MOST_ALIASES = 10_000;

export interface YamlFile {
  readonly value: unknown;
  /** The line of the deepest part of `path` that the file has. */
  lineOf(path: readonly PropertyKey[]): number | undefined;
}

/** Reads a YAML or JSON file. Throws `policy_invalid` with the file and line. */
export function readYamlFile(file: string): YamlFile {
  const refuse = (message: string, line?: number): Error => policyError(file, [{ path: [], message, line }]);
  const lineCounter = new LineCounter();
  let text: string;
  try {
    const stats = statSync(file);
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES} bytes`);
    text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    throw refuse(`cannot be read as UTF-8 text: ${messageOf(error)}`);
  }

  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false });
  const fault = document.errors[0] ?? document.warnings[0];
  if (fault) throw refuse(fault.message, lineCounter.linePos(fault.pos[0]).line);

  const lineOf = (path: readonly PropertyKey[]): number | undefined => {
    let node: unknown = document.contents;
    let found: unknown;
    for (const step of path) {
      const pair = isMap(node) && node.items.find(({ key }) => isScalar(key) && String(key.value) === String(step));
      const item = isSeq(node) && node.items[Number(step)];
      if (!pair && !item) break;
      [found, node] = pair ? [pair.key, pair.value] : [item, item];
    }
    return isNode(found) && found.range ? lineCounter.linePos(found.range[0]).line : undefined;
  };
  try {
    return { value: document.toJS({ maxAliasCount: MOST_ALIASES }), lineOf };
  } catch (error) {
    throw refuse(messageOf(error));
  }
}
