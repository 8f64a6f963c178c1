import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { parse as parseToml, patch as patchToml } from '@decimalturn/toml-patch';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { applyEdits, type JSONPath, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { sha256 } from '../../base/digest.js';
import { GateError, messageOf } from '../../base/errors.js';
import { isRecord } from '../../base/json.js';
import { privateFolder, stateFolder } from '../../base/state-folder.js';
import { visible, visibleLines } from '../../base/visible.js';
import { styledDiffLine } from './styled.js';

const MOST_BYTES = 64 * 1024 * 1024;
const BOM = '\uFEFF';

/** Another program's settings, in JSON or TOML. Edits keep its comments, indentation, line ends and byte order mark. */
export interface Settings {
  readonly file: string;
  /** Empty for a file that does not exist. */
  readonly text: string;
  readonly value: Readonly<Record<string, unknown>>;
}

export type Text = Pick<Settings, 'file' | 'text'>;

/** What a change is for. Taking one back restores only a backup that was made for the same purpose. */
type Purpose = 'hook' | 'gateway' | 'sandbox' | 'policy';

export interface Consent {
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  /** Secrets that the diff must not show. */
  readonly hide?: readonly string[];
}

const unusable = (file: string, problem: string): GateError =>
  new GateError('invalid_input', `${file} ${problem}. It was not changed.`);

function textOf(file: string): string {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return '';
    if (!stats.isFile() || stats.size > MOST_BYTES) throw new Error(`it is not a file of at most ${MOST_BYTES} bytes`);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    throw unusable(file, `cannot be read as UTF-8 text (${messageOf(error)})`);
  }
}

const isToml = (file: string): boolean => /\.toml$/i.test(file);

function parsedToml(file: string, text: string): Settings {
  try {
    return { file, text, value: parseToml(text.replace(BOM, '')) };
  } catch (error) {
    // The parser's message quotes the line, which may hold a secret.
    throw unusable(file, `is not valid TOML on line ${(error as { line?: number }).line}`);
  }
}

function parsed(file: string, text: string): Settings {
  if (isToml(file)) return parsedToml(file, text);
  const errors: ParseError[] = [];
  const value = parse(text.replace(/^\uFEFF/, ' '), errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    const line = text.slice(0, errors[0].offset).split('\n').length;
    throw unusable(file, `is not valid JSON: ${printParseErrorCode(errors[0].error)} on line ${line}`);
  }
  if (value !== undefined && !isRecord(value)) throw unusable(file, 'does not hold a JSON object');
  return { file, text, value: value ?? {} };
}

/** Throws `invalid_input`, with the line, for a file that is there and cannot be used. */
export const readSettings = (file: string): Settings => parsed(file, textOf(file));

export const readText = (file: string): Text => ({ file, text: textOf(file) });

export const valueAt = ({ value }: Settings, path: readonly string[]): unknown =>
  path.reduce<unknown>((inner, key) => (isRecord(inner) ? inner[key] : undefined), value);

function editedToml(body: string, path: JSONPath, value: unknown): string {
  const document = parseToml(body);
  const table = path.slice(0, -1).reduce((inner, key) => (inner[key] ??= {}), document);
  const key = String(path.at(-1));
  if (value === undefined) delete table[key];
  else table[key] = value;
  // TOML 1.0 allows no trailing comma in an inline table.
  return patchToml(body, document, { trailingComma: false, inlineTableStart: 3 });
}

/** Sets the value at `path`, or removes it if `undefined`. A last step of -1 appends to a list. Writes nothing. */
export function withValue({ file, text }: Settings, path: JSONPath, value: unknown): Settings {
  const mark = text.startsWith(BOM) ? BOM : '';
  if (isToml(file)) return parsed(file, mark + editedToml(text.slice(mark.length), path, value));
  const body = text.slice(mark.length) || '{}\n';
  const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  return parsed(file, mark + applyEdits(body, modify(body, path, value, { formattingOptions })));
}

/** A backup's name is a hash of the text that replaced it, so it is found only while the file is unedited. */
const backupOf = ({ file, text }: Text, purpose: Purpose): string =>
  join(stateFolder(), 'backups', `${sha256(`${purpose}\0${file}\0${text}`).slice(0, 16)}-${basename(file)}`);

/** Applies `remove`. If the file is unedited since the change, restores the backup byte for byte. */
export function reverted(settings: Settings, purpose: Purpose, remove: (settings: Settings) => Settings): Settings {
  // The text before may hold an earlier form of the same change.
  for (let current = settings, seen = new Set<string>(); ; ) {
    const removed = remove(current);
    const backup = backupOf(current, purpose);
    if (removed.text === current.text || seen.has(backup) || !existsSync(backup)) return removed;
    seen.add(backup);
    current = parsed(current.file, textOf(backup));
  }
}

export function showDiff(before: Text, after: Text, hide: readonly string[] = []): void {
  const [from, to] = [before.text, after.text].map((text) => text.replaceAll('\r\n', '\n').replace(BOM, ''));
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const patch = createTwoFilesPatch(before.file, after.file, from ?? '', to ?? '', undefined, undefined, options);
  const secrets = hide.filter(Boolean).sort((a, b) => b.length - a.length);
  const shown = secrets.reduce((text, secret) => text.replaceAll(JSON.stringify(secret).slice(1, -1), '…'), patch);
  for (const line of visibleLines(shown).trimEnd().split('\n')) console.log(styledDiffLine(line));
}

/** Asks at the terminal. Throws `invalid_input` where there is none, unless the flags already answer. */
export async function agreed(question: string, { yes, dryRun }: Consent): Promise<boolean> {
  if (dryRun || yes) return !dryRun;
  if (!process.stdin.isTTY) {
    throw new GateError('invalid_input', 'nothing was changed, since there is no terminal to ask at; add --yes');
  }
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`${question} [y/N] `).catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Replaces the file in one step. A link to it stays a link, and its mode is kept. */
function replace({ file, text }: Text): void {
  const real = existsSync(file) ? realpathSync(file) : file;
  if (text === '' && real === file) {
    rmSync(file);
    return;
  }
  const draft = `${real}.${process.pid}.tmp`;
  mkdirSync(dirname(real), { recursive: true });
  writeFileSync(draft, text, { mode: statSync(real, { throwIfNoEntry: false })?.mode ?? 0o600, flush: true });
  renameSync(draft, real);
}

/** Shows the change, asks, keeps a backup in the state folder and writes. Empty text removes the file. */
export async function offerChange(
  before: Text,
  after: Text,
  purpose: Purpose,
  consent: Consent,
): Promise<'written' | 'declined' | 'unchanged'> {
  if (before.text === after.text) return 'unchanged';
  showDiff(before, after, consent.hide);
  if (!(await agreed('Make this change?', consent))) return 'declined';
  if (textOf(before.file) !== before.text) throw unusable(before.file, 'was edited meanwhile, so run this again');
  const backup = backupOf(after, purpose);
  privateFolder(dirname(backup));
  writeFileSync(backup, before.text, { mode: 0o600, flush: true });
  replace(after);
  if (before.text !== '') console.log(`The earlier file is kept as ${visible(backup)}`);
  return 'written';
}
