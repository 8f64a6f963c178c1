import { useUrl } from './addresses.js';
import type { Arg } from './arg.js';
import { useFile } from './files.js';
import { findGateCommand } from './gate-command.js';
import type { Shell } from './types.js';

const STRING = String.raw`[rbf]?(?:"[^"\n]{0,2000}"|'[^'\n]{0,2000}')`;
const CALL = new RegExp(String.raw`\b([\w.]{1,40})\(\s{0,20}(\[?(?:\s{0,20}${STRING},?){0,20})`, 'g');

const OPENS = /(^|\.)(open|Path|read|readFile|readFileSync|file_get_contents|writeFile|writeFileSync|appendFileSync)$/;
const RUNS = /^(os\.)?(system|popen)$|(^|\.)(execSync|spawnSync|shell_exec)$|^subprocess\.|^child_process\.exec$/;
const REQUESTS = /(^|\.)(urlopen|urlretrieve|fetch)$|^(requests|httpx|axios|https?)\.(get|post|put|patch|delete)$/;
const REMOVES_TREE = /(^|\.)(rmtree|rm_rf|rm_r|remove_tree)$/;

/**
 * A program in another language, given in the command itself. It is a write whatever it holds. Its calls on literal
 * files, commands and URLs are checked as well, which catches a slip but not a disguise.
 */
export function useCode({ text }: Arg, shell: Shell): void {
  shell.findings.raise('write', 'a program');
  findGateCommand([{ text }], shell);
  for (const [, name = '', list = ''] of text.matchAll(CALL)) {
    if (REMOVES_TREE.test(name)) shell.findings.raise('destructive', name);
    if (list.length < 3) continue;
    const strings = [...list.matchAll(/"([^"]*)"|'([^']*)'/g)].map((match) => ({ text: match[1] ?? match[2] ?? '' }));
    const [first] = strings;
    if (!first || first.text.endsWith('\\')) continue;
    if (OPENS.test(name)) useFile({ text: first.text.replace(/^~\//, `${shell.around.userHome}/`) }, 'mention', shell);
    else if (RUNS.test(name))
      shell.scope.apart(() => (list.startsWith('[') ? shell.run(strings) : shell.script(first)));
    else if (REQUESTS.test(name) && /^https?:\/\/[^{$]*$/.test(first.text)) {
      useUrl(first, shell);
      shell.findings.reach('send');
    }
  }
}
