import { type Document, isNode, isScalar, isSeq, LineCounter, type Pair, parseDocument, visit } from 'yaml';
import { GateError, messageOf } from '../base/errors.js';
import { policyBytes } from './bytes.js';
import { policyError } from './problems.js';

const MOST_ALIASES = 10_000;

const REWORDED: Record<string, string> = {
  RESOURCE_EXHAUSTION: 'the file is nested too deeply',
  MULTIPLE_DOCS: 'a second document starts here; remove the `---`',
};

export interface YamlFile {
  readonly value: unknown;
  /** The line of the deepest part of `path` that the file has. */
  lineOf(path: readonly PropertyKey[]): number | undefined;
}

function readText(file: string): string {
  // The parser ends no line at a lone CR, so a first line of comment would swallow the whole policy.
  return new TextDecoder('utf-8', { fatal: true }).decode(policyBytes(file)).replace(/\r\n?/g, '\n');
}

/** Each map's entries by key. The parser's own test for a repeated key takes quadratic time. */
function indexMaps(
  document: Document,
  onRepeat: (name: string, key: unknown) => never,
): Map<unknown, Map<string, Pair>> {
  const maps = new Map<unknown, Map<string, Pair>>();
  visit(document, {
    Map(_, map) {
      const pairs = new Map<string, Pair>();
      for (const pair of map.items) {
        const name = String(isScalar(pair.key) ? pair.key.value : pair.key);
        if (pairs.has(name)) onRepeat(name, pair.key);
        pairs.set(name, pair);
      }
      maps.set(map, pairs);
    },
  });
  return maps;
}

/** Reads a YAML or JSON file. Throws `policy_invalid` with the file and line. */
export function readYamlFile(file: string): YamlFile {
  const refuse = (message: string, line?: number): Error => policyError(file, [{ path: [], message, line }]);
  let text: string;
  try {
    text = readText(file);
  } catch (error) {
    throw error instanceof GateError ? error : refuse(`cannot be read as UTF-8 text: ${messageOf(error)}`);
  }

  const lineCounter = new LineCounter();
  const lineAt = (node: unknown): number | undefined =>
    isNode(node) && node.range ? lineCounter.linePos(node.range[0]).line : undefined;
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, uniqueKeys: false });
  const fault = document.errors[0] ?? document.warnings[0];
  if (fault) {
    throw refuse(REWORDED[fault.code] ?? fault.message, lineCounter.linePos(fault.pos[0]).line);
  }
  const maps = indexMaps(document, (name, key) => {
    throw refuse(`\`${name}\` is given twice: keys must be unique`, lineAt(key));
  });

  const lineOf = (path: readonly PropertyKey[]): number | undefined => {
    let node: unknown = document.contents;
    let found: unknown;
    for (const step of path) {
      const pair = maps.get(node)?.get(String(step));
      const item = isSeq(node) && node.items[Number(step)];
      if (!pair && !item) break;
      [found, node] = pair ? [pair.key, pair.value] : [item, item];
    }
    return lineAt(found);
  };
  try {
    return { value: document.toJS({ maxAliasCount: MOST_ALIASES }), lineOf };
  } catch (error) {
    throw refuse(messageOf(error));
  }
}
