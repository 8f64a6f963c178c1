import { useUrl } from './addresses.js';
import type { Arg } from './arg.js';
import { guardReadOnly, useFile } from './files.js';
import { findGateCommand, refuseGateCommand } from './gate-command.js';
import { checkCodeForSecrets } from './secrets.js';
import type { FileRole, Shell } from './types.js';
import { checkCodeForWipes } from './wipes.js';

const STRING = String.raw`[rbf]?(?:"[^"\n]{0,2000}"|'[^'\n]{0,2000}')`;
const CALL = new RegExp(String.raw`\b([\w.]{1,40})\(\s{0,20}(\[?(?:\s{0,20}${STRING},?){0,20})`, 'g');

const OPENS = /(^|\.)(open|Path|read|readFile|readFileSync|file_get_contents)$/;
const WRITES = /(^|\.)((write|append)File(Sync)?|file_put_contents|File\.write)$/;
const REMOVES = /^os\.(remove|unlink)$|(^|\.)(unlinkSync|rmSync|File\.delete)$/;
const RUNS = /^(os\.)?(system|popen)$|(^|\.)(execSync|spawnSync|shell_exec)$|^subprocess\.|^child_process\.exec$/;
const REQUESTS = /(^|\.)(urlopen|urlretrieve|fetch)$|^(requests|httpx|axios|https?)\.(get|post|put|patch|delete)$/;

/** Python, Ruby and Perl; Node; Perl on a pattern or on each line of its input. */
const REMOVES_MANY =
  /\b(rmtree|rm_rf|rm_r|remove_tree)(\(| ["'$])|\brm(dir)?(Sync)?\([^\n]{0,200}?recursive: ?true|\bunlink( glob\b| <|;? ?$)/i;
const REMOVES_FOLDER = /\b(?:rmtree|rm_rf|rmSync)\((?:["'][\w./~-]+["']|(\w+))[,)]/g;
const MAKES_TEMPORARY = /\b(\w{1,40}) ?= ?[\w.]{0,20}(?:mkdtemp|mktmpdir)/g;
const CHANGES_FILES = /write|dump\(|unlink|remove|rename|replace\(|rmSync|truncate|copy|move\(/i;
const DRIVES_GATE = /\.approvals\.(approve|reject)\(|\b(require|import)\(["'`][^"'`\n]{0,300}gatelatch\/dist\//;
/** What stands between the parts of a path in `join("a", "b")` and `Path("a") / "b"`. */
const JOINT = /["']\)? ?[,/] ?["']/g;
const MAX_NAMED_PATHS = 200;

/**
 * A program in another language, given in the command itself. It is a write whatever it holds. Its calls on literal
 * files, commands and URLs are checked as well, which catches a slip but not a disguise.
 */
export function useCode({ text }: Arg, shell: Shell): void {
  shell.findings.raise(REMOVES_MANY.test(withoutJudgedRemovals(text)) ? 'destructive' : 'write', 'a program');
  if (/process_iter\(/.test(text) && /\.(kill|terminate)\(/.test(text))
    shell.findings.raise('destructive', 'a program');
  findGateCommand([{ text }], shell);
  checkCodeForWipes(text, shell);
  checkCodeForSecrets(text, shell);
  if (text.includes('gatelatch') && DRIVES_GATE.test(text)) refuseGateCommand(shell);
  const atHome = (path: string): Arg => ({ text: path.replace(/^~\//, `${shell.gatePaths.userHome}/`) });

  for (const { 0: whole, 1: name = '', 2: list = '', index } of text.matchAll(CALL)) {
    if (list.length < 3) continue;
    const strings = [...list.matchAll(/"([^"]*)"|'([^']*)'/g)].map((match) => ({ text: match[1] ?? match[2] ?? '' }));
    const [first, second] = strings;
    if (!first || first.text.endsWith('\\')) continue;
    const after = text.slice(index + whole.length, index + whole.length + 10);
    const role = roleIn(name, second?.text, after);
    const isWhole = (list.endsWith(',') || second || after.startsWith(')')) && !/[{$%]/.test(first.text);
    if (role) useFile(atHome(first.text), isWhole ? role : 'mention', shell);
    else if (RUNS.test(name))
      shell.scope.inSubshell(() => (list.startsWith('[') ? shell.run(strings) : shell.script(first)));
    else if (REQUESTS.test(name) && /^https?:\/\/[^{$]*$/.test(first.text)) {
      useUrl(first, shell);
      shell.findings.reach('send');
    }
  }
  if (CHANGES_FILES.test(text)) for (const path of pathsIn(text)) guardReadOnly(atHome(path), shell);
}

/** Leaves out the removals that are judged by their path, and those of a temporary folder that the program made. */
function withoutJudgedRemovals(text: string): string {
  const made = new Set([...text.matchAll(MAKES_TEMPORARY)].map(([, name]) => name));
  return text.replace(REMOVES_FOLDER, (whole, name) => (name === undefined || made.has(name) ? '' : whole));
}

/** What a call does to the file that its first argument names. `after` is the text that follows its strings. */
function roleIn(name: string, mode = '', after: string): FileRole | undefined {
  if (/(^|\.)(rmtree|rm_rf)$/.test(name) || (name.endsWith('rmSync') && /^\s?\{/.test(after))) return 'purge';
  if (REMOVES.test(name)) return 'delete';
  if (WRITES.test(name)) return 'write';
  if (!OPENS.test(name)) return undefined;
  return /^([wax]|r\+)[bt+]?$/.test(mode) || after.startsWith(').write_') ? 'write' : 'mention';
}

/** The strings with a slash in them, which may reach a call through a variable. */
function pathsIn(text: string): Set<string> {
  const paths = new Set<string>();
  for (const source of [text, text.replace(JOINT, '/')]) {
    for (const [, path = ''] of source.matchAll(/["']([\w.~/-]{3,255})(?=["'])/g)) {
      if (path.includes('/') && paths.size < MAX_NAMED_PATHS) paths.add(path);
    }
  }
  return paths;
}
