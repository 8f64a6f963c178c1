import { existsSync, readFileSync, statSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import { writeAtomically } from '../../base/atomic-write.js';
import { GateError, messageOf } from '../../base/errors.js';
import { isRecord, mapStrings, parsedJson } from '../../base/json.js';
import { suggest } from '../../base/suggest.js';
import { visible } from '../../base/visible.js';
import { wildcardMatcher } from '../../base/wildcard.js';
import { compileValidator } from '../../decide/validator.js';
import { MOST_BYTES } from '../../policy/bytes.js';
import { type ActionOptions, type Operation, operationsIn } from '../../policy/openapi/operations.js';
import { type ToolLabels, toolLabels } from '../../policy/schema/tool.js';
import { schemaTypos } from '../../policy/schema-typos.js';
import { problemsIn } from '../../policy/validate.js';
import { readDeclaration } from '../../tools/actions/declaration.js';
import { counted } from './output.js';

export interface ImportFlags extends ActionOptions {
  readonly operation?: readonly string[];
  readonly out?: string;
  readonly force?: boolean;
}

const MOST_DESCRIPTION_BYTES = 32 * 1024 * 1024;
const HEADING = '# HTTP actions from an OpenAPI description. Each `effect` follows from the method: check it.\n';

const misuse = (message: string): GateError => new GateError('invalid_input', message);

function read(file: string): Operation[] {
  try {
    if (statSync(file).size > MOST_DESCRIPTION_BYTES) throw new Error(`it is over ${MOST_DESCRIPTION_BYTES} bytes`);
    const text = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file));
    const root: unknown = parsedJson(text) ?? parse(text, { merge: true, uniqueKeys: false, logLevel: 'error' });
    if (!isRecord(root) || !/^3\b/.test(String(root.openapi)))
      throw new Error('it is not OpenAPI 3; convert Swagger 2 first');
    const operations = operationsIn(root);
    if (operations.length === 0) throw new Error('it has no operations');
    return operations;
  } catch (error) {
    throw misuse(`${file} cannot be imported: ${messageOf(error)}`);
  }
}

function chosen(operations: readonly Operation[], patterns: readonly string[]): Operation[] {
  const found = patterns.flatMap((pattern) => {
    const matches = wildcardMatcher([pattern]);
    const matching = operations.filter(({ names }) => names.some((name) => matches(name)));
    if (matching.length > 0) return matching;
    throw misuse(
      `no operation matches \`${pattern}\`; ${suggest(
        pattern,
        operations.map(({ name }) => name),
      )}`,
    );
  });
  return [...new Set(found)];
}

/** The action, if the gate could load and call it. */
async function checkedAction({ name, action }: Operation, flags: ImportFlags): Promise<ToolLabels> {
  const labels = action(flags);
  const [problem] = [...problemsIn(toolLabels, labels), ...schemaTypos({ tools: { [name]: labels } })];
  if (problem) throw new Error(`${problem.path.join('.')}: ${problem.message}`);
  readDeclaration(name, mapStrings(labels, (text) => text.replace(`\${${flags.tokenEnv}}`, 'filled')) as ToolLabels);
  await compileValidator(labels.input ?? {}, { closed: true });
  return labels;
}

export async function importOpenApi(file: string, flags: ImportFlags): Promise<void> {
  const { operation: patterns, out, tokenEnv } = flags;
  if (!/^[A-Za-z_]\w*$/.test(tokenEnv)) throw misuse("--token-env takes a variable's name, not its value");
  if (out && existsSync(out) && !flags.force) throw misuse(`${out} exists; add --force to replace it`);
  const tools = new Map<string, ToolLabels>();
  for (const operation of chosen(read(file), patterns ?? ['*'])) {
    try {
      if (tools.has(operation.name)) throw new Error('another operation has the same name');
      tools.set(operation.name, await checkedAction(operation, flags));
    } catch (error) {
      const problem = `\`${operation.name}\` cannot be an action: ${messageOf(error)}`;
      if (operation.names.some((name) => !name.startsWith('tag:') && patterns?.includes(name))) throw misuse(problem);
      console.error(`Left out: ${visible(problem)}`);
    }
  }
  if (tools.size === 0) throw misuse('no operation could be imported');
  const text =
    HEADING + stringify({ tools: Object.fromEntries(tools) }, { aliasDuplicateObjects: false, lineWidth: 120 });
  if (Buffer.byteLength(text) > MOST_BYTES)
    throw misuse(`the actions take over ${MOST_BYTES} bytes; choose fewer with --operation`);
  if (!out) return void process.stdout.write(text);
  writeAtomically(out, text);
  const credential = text.includes(`\${${tokenEnv}}`) ? `, and set ${tokenEnv}` : '';
  console.log(
    `Wrote ${counted(tools.size, 'action')} to ${out}. List that file under \`include\` in the policy${credential}.`,
  );
}
