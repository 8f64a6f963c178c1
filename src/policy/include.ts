import { resolve } from 'node:path';
import { valuesAt } from '../base/dot-path.js';
import { isRecord } from '../base/json.js';
import { overlayPolicy } from './overlay.js';
import { type PolicyProblem, policyError } from './problems.js';
import type { PolicyDocument } from './schema/index.js';
import { readYamlFile, type YamlFile } from './yaml-file.js';

const MOST_FILES = 100;

interface Whole {
  readonly value: unknown;
  readonly included: string[];
  /** The file and line where a setting was written. */
  placeOf(path: readonly PropertyKey[]): Pick<PolicyProblem, 'file' | 'line'>;
}

/**
 * The policy laid over the `tools` of the files in its `include`, and those files. What it gives has no `include`, so a
 * version that an approver accepted does not change with them.
 */
export function withIncludes(source: YamlFile, file: string | undefined, folder: string): Whole {
  const origins = new Map<unknown, { file: string; lineOf: YamlFile['lineOf'] }>();
  const placeOf: Whole['placeOf'] = (path) => {
    const origin = path[0] === 'tools' && origins.get(path[1]);
    const isOwn = !origin || valuesAt(source.value, path.map(String))[0] !== undefined;
    return isOwn ? { line: source.lineOf(path) } : { file: origin.file, line: origin.lineOf(path) };
  };
  if (!isRecord(source.value) || source.value.include === undefined)
    return { value: source.value, included: [], placeOf };
  const { include, ...own } = source.value;
  const names = [include ?? []].flat();
  if (names.length > MOST_FILES || names.some((name) => typeof name !== 'string')) {
    const message = `expected a list of at most ${MOST_FILES} files`;
    throw policyError(file, [{ path: ['include'], message, line: source.lineOf(['include']) }]);
  }
  const included = names.map((name) => resolve(folder, String(name)));
  const tools = new Map<string, unknown>();
  for (const path of included) {
    const { value, lineOf } = readYamlFile(path);
    const refuse = (at: string[], message: string): Error =>
      policyError(path, [{ path: at, message, line: lineOf(at) }]);
    const other = Object.keys(isRecord(value) ? value : {}).find((key) => key !== 'tools');
    if (!isRecord(value) || !isRecord(value.tools) || other)
      throw refuse(other ? [other] : [], 'an included file holds `tools` and nothing else');
    for (const [name, labels] of Object.entries(value.tools)) {
      if (tools.has(name)) throw refuse(['tools', name], 'another included file has this tool too');
      tools.set(name, labels);
      origins.set(name, { file: path, lineOf });
    }
  }
  // YAML reads a heading with nothing under it as `null`, which must not wipe out what is included.
  const labels = isRecord(own.tools)
    ? Object.fromEntries(Object.entries(own.tools).map(([name, each]) => [name, each ?? {}]))
    : own.tools;
  const under = { tools: Object.fromEntries(tools) } as PolicyDocument;
  return { value: overlayPolicy(under, { ...own, tools: labels ?? {} } as PolicyDocument), included, placeOf };
}
