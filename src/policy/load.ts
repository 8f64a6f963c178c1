import { dirname, resolve } from 'node:path';
import { fingerprintOf } from '../base/digest.js';
import { messageOf } from '../base/errors.js';
import { isRecord } from '../base/json.js';
import { plainJson } from '../base/plain-json.js';
import { fillEnvironment } from './environment.js';
import { withIncludes } from './include.js';
import { type PolicyProblem, policyError } from './problems.js';
import { type PolicyDocument, policySchema } from './schema/index.js';
import { schemaTypos } from './schema-typos.js';
import type { LoadedPolicy } from './types.js';
import { problemsIn } from './validate.js';
import { readYamlFile, type YamlFile } from './yaml-file.js';

const POLICY_LIMITS = { depth: 100, characters: 8_000_000, values: 500_000 };

/** Reads and validates a policy file or object. Throws `policy_invalid`, with the file, line and a suggestion. */
export function loadPolicy(given: string | PolicyDocument): LoadedPolicy {
  const file = typeof given === 'string' ? resolve(given) : undefined;
  const source: YamlFile = file ? readYamlFile(file) : { value: given, lineOf: () => undefined };
  const folder = file ? dirname(file) : process.cwd();
  const { value: whole, included, placeOf } = withIncludes(source, file, folder);
  const refuse = (problems: readonly PolicyProblem[]): Error =>
    policyError(
      file,
      problems.map((problem) => ({ ...problem, ...placeOf(problem.path) })),
    );

  let written: unknown;
  try {
    written = withoutBlankSections(plainJson(whole ?? {}, POLICY_LIMITS));
  } catch (error) {
    throw refuse([{ path: [], message: `the policy ${messageOf(error)}` }]);
  }
  const { value, secrets, credentials, problems } = fillEnvironment(written);
  if (problems.length === 0) problems.push(...problemsIn(policySchema, value));
  if (problems.length === 0) problems.push(...schemaTypos(value as PolicyDocument));
  if (problems.length > 0) throw refuse(problems);

  const document = value as PolicyDocument;
  return {
    document,
    hash: fingerprintOf(written),
    file,
    folder,
    included,
    secrets,
    credentials,
    lines: file ? linesOf(document, source) : {},
  };
}

/** YAML reads a heading with nothing under it as `null`. */
function withoutBlankSections(document: unknown): unknown {
  if (!isRecord(document)) return document;
  for (const [key, section] of Object.entries(document)) {
    if (section === null && key !== 'scan' && Object.hasOwn(policySchema.shape, key)) delete document[key];
    if (!isRecord(section) || (key !== 'agents' && key !== 'tools')) continue;
    for (const name of Object.keys(section)) section[name] ??= {};
  }
  return document;
}

function linesOf(document: PolicyDocument, source: YamlFile): Record<string, number> {
  const paths: PropertyKey[][] = [
    ...(['rules', 'totals'] as const).flatMap((list) =>
      (document[list] ?? []).flatMap((_, index) =>
        [[], ['when'], ['tools'], ['sum'], ['per']].map((key) => [list, index, ...key]),
      ),
    ),
    ...(document.grants ?? []).map((_, index) => ['grants', index]),
    ...Object.entries(document.tools ?? {}).flatMap(([tool, labels]) => [
      ['tools', tool],
      ...Object.keys(labels.args ?? {}).map((argument) => ['tools', tool, 'args', argument]),
    ]),
  ];
  return Object.fromEntries(paths.map((path) => [path.join('.'), source.lineOf(path) ?? 1]));
}
