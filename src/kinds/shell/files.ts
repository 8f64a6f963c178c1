import { dirname } from 'node:path';
import type { Objection } from '../../base/types.js';
import { entryAt } from '../path/locate.js';
import type { Access, Reading } from '../types.js';
import { ACCESS, changes, isUnsure } from './access.js';
import { type Arg, baseName, type FileSet, HOLE, quoted } from './arg.js';
import { isDisposable, losesMuch, lossOf } from './cleanup.js';
import { under } from './glob.js';
import { exists, isFolder } from './paths.js';
import { findProtected } from './search.js';
import { loadEnvFile } from './secrets.js';
import type { FileRole, Shell } from './types.js';

const DISK = /^\/dev\/([shv]d[a-z]|xvd|nvme|mmcblk|r?disk|md\d|dm-|mapper\/|loop\d|block\/|root$)/;
const DEVICE = /^\/dev\/(?!shm\/|pts\/|zero$)/;
const STREAM = /^\/dev\/(null|tty|std(out|err)|fd\/\d+)$/;
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]+)\/([^/]+)$/;
/** Stands for any entry of a folder that is written into. */
const ANY_ENTRY = '…';

/** Checks a file that a command names, from each folder that the shell may be in. */
export function useFile(arg: Arg, role: FileRole, shell: Shell): void {
  const { text } = arg;
  if (text === '' || (text === '-' && !changes(role)) || ((role === 'write' || role === 'append') && STREAM.test(text)))
    return;
  shell.budget.spend(2);
  // A deletion does not rely on a default: the variable may be set after all.
  if (arg.fallback && text.split(HOLE).length === 2 && !isUnsure(role) && ACCESS[role] === 'write') {
    useFile({ text: text.replace(HOLE, arg.fallback), bulk: arg.bulk }, role, shell);
    return;
  }
  if (role === 'handle') {
    useFile(arg, 'mention', shell);
    guardReadOnly(arg, shell);
    return;
  }
  const [, host, port] = SOCKET.exec(text) ?? [];
  if (host) {
    shell.findings.reach('send', { opaque: true });
    if (!arg.unknown) shell.findings.include(shell.url.read(`http://${host}:${port}/`));
    return;
  }
  if (removes(role) && isDisposable(arg, shell)) {
    useDisposable(arg, shell);
    return;
  }
  if (changes(role)) noteChange(arg, role, shell);
  const folders = text.startsWith('/') ? ['/'] : shell.scope.state.folders;
  if (shell.remote) {
    // Only the name says anything about a file on another machine.
    const isListed = text.startsWith('/') && shell.path.classify(text) === 'secret';
    if (role === 'read' || role === 'search') mention(isListed ? text : `./${baseName(text)}`, '/', shell);
    return;
  }
  if (arg.among) useSet(arg.among, role, shell);
  else if (isStamped(arg) && folders.length > 0) for (const folder of folders) useStamped(text, role, folder, shell);
  else if (arg.unknown) useUnknown(arg, role, shell);
  else if (folders.length === 0) useUnknown({ text: `${HOLE}/${text}` }, role, shell);
  else for (const folder of folders) useKnown(text, role, folder, shell);
  if (role === 'pack' && !arg.among && isFolder(arg, shell)) findProtected({ roots: [arg] }, role, shell);
}

const removes = (role: FileRole): boolean => role === 'delete' || role === 'purge';

/** Nothing is lost, so the files are not named for undo. The protected ones are still refused. */
function useDisposable(arg: Arg, shell: Shell): void {
  shell.findings.raise('write', 'a clean-up');
  for (const { text } of arg.among?.roots ?? []) {
    for (const name of arg.among?.include ?? ['']) guardReadOnly({ text: under(text, name) }, shell, 'delete');
  }
  if (arg.among) return;
  const text = arg.text.replaceAll(HOLE, '0');
  for (const folder of text.startsWith('/') ? ['/'] : shell.scope.state.folders) {
    const { objections } = shell.path.readOperand(under(folder, text), 'delete');
    shell.findings.include({ objections: objections.filter(({ code }) => code !== 'path_outside') });
  }
}

const isStamped = ({ unknown, stamped, bulk }: Arg): boolean => unknown !== undefined && stamped === true && !bulk;

/** Asks when a program that might write names a read-only file or, with `delete`, a folder that holds one. */
export function guardReadOnly({ text, unknown }: Arg, shell: Shell, access: Access = 'write'): void {
  if (unknown || shell.remote || text.length > 255 || !/^[^\s:]*[./][^\s:]*$/.test(text)) return;
  if (!shell.scope.state.folders.some((folder) => readOnlyRefusal(text, folder, shell, access))) return;
  const message = `The command might change ${quoted(text)}, which is read-only (\`paths.readOnly\`). Read it with \`cat\` or \`jq\`.`;
  shell.findings.object({ risk: 'high', code: 'shell_may_change', message });
}

const readOnlyRefusal = (
  text: string,
  folder: string,
  { path }: Shell,
  access: Access = 'write',
): Objection | undefined =>
  path.readOperand(text, access, folder).objections.find(({ code }) => code === 'path_read_only');

function noteChange(arg: Arg, role: FileRole, shell: Shell): void {
  const { findings, settings } = shell;
  const what = `Changing ${quoted(arg.text)}`;
  findings.raise('write', what);
  if (removes(role) && losesMuch(arg, role === 'purge', shell)) findings.destroy(lossOf(arg, shell));
  if (role === 'move' && !isDisposable(arg, shell)) findings.movesWork = true;
  if (arg.among && findings.unnamed !== 'delete') findings.unnamed = removes(role) ? 'delete' : 'write';
  if (DEVICE.test(arg.text)) findings.raise(DISK.test(arg.text) ? 'critical' : 'destructive', what);
  // The matches of a wildcard are each checked. What a search or another command picks is not known.
  const setting = arg.wildcard && !arg.unknown ? 'wildcardWrites' : 'unknownWrites';
  if (!arg.bulk || removes(role) || settings[setting] === 'allow') return;
  if (arg.among && settings.listedFiles === 'allow') return;
  const picked = arg.wildcard ? quoted(arg.wildcard) : 'a search or a list';
  const message = `The command changes every file picked by ${picked} (\`shell.${setting}\`). Name the files.`;
  findings.object({ risk: 'high', code: 'shell_bulk_write', message });
}

/** `out-$$.log` is judged as `out-0.log`, and as `out-.log` in case the stamp is empty. Undo cannot know the file. */
function useStamped(text: string, role: FileRole, folder: string, shell: Shell): void {
  for (const stamp of ['0', '']) useKnown(text.replaceAll(HOLE, stamp) || '0', role, folder, shell, false);
}

function useKnown(text: string, role: FileRole, folder: string, shell: Shell, isExact = true): void {
  // The shell has expanded `~` wherever it means the home folder.
  const given = text.startsWith('~') || /^file:/i.test(text) ? `./${text}` : text;
  if (isUnsure(role)) {
    mention(given, folder, shell);
    return;
  }
  const isHolder = role === 'into' || role === 'make';
  const reading = shell.path.readOperand(isHolder ? under(given, ANY_ENTRY) : given, ACCESS[role], folder);
  if (role === 'env' && reading.normalised && loadEnvFile(reading.normalised, shell)) return;
  const objections = reading.objections.flatMap((objection) => adjustedForRole(objection, role, reading, shell) ?? []);
  // Undo needs a folder only when the command makes it.
  const paths = isHolder
    ? reading.paths?.map((use) => ({ ...use, given, real: dirname(use.real) })).filter(({ real }) => !entryAt(real))
    : reading.paths;
  shell.findings.include({ objections, paths: isExact ? paths : [] });
}

function mention(text: string, folder: string, { path, findings }: Shell): void {
  // A bare word such as `server.key` is plainly a path if there is such a file.
  const isBare = text.length < 256 && !text.includes('/') && !text.startsWith('.');
  const operand = isBare && entryAt(under(folder, text)) ? `./${text}` : text;
  findings.include({ objections: path.guardPlain({ operand }, folder) });
}

/** Some uses show or change less of a file than the path check assumes. */
function adjustedForRole(
  objection: Objection,
  role: FileRole,
  { paths }: Reading,
  { path }: Shell,
): Objection | undefined {
  const { code } = objection;
  if (role === 'look' && code === 'path_secret' && paths?.[0]?.inside) return undefined;
  if (role === 'make' && code === 'path_runs_later') return undefined;
  if (
    role === 'append' &&
    code === 'path_secret' &&
    path.settings.createEnv === 'ask' &&
    paths?.every(({ real }) => path.isEnvFile(real))
  )
    return {
      risk: 'high',
      code: 'path_append_env',
      message: `The command adds to ${quoted(paths[0]?.given ?? '')}, an environment file.`,
    };
  if ((role === 'load' || role === 'env') && (code === 'path_secret' || code === 'path_system'))
    return { ...objection, risk: 'high' };
  return objection;
}

function useUnknown({ text, holds }: Arg, role: FileRole, shell: Shell): void {
  const { findings, settings } = shell;
  // What is known of the name may be enough: `$DIR/.env`, `~/.ssh/$KEY`.
  const start = text.slice(0, text.lastIndexOf('/', text.indexOf(HOLE)) + 1);
  const [folder = '/'] = shell.scope.state.folders;
  if (start && role !== 'mention') useKnown(start, changes(role) ? 'into' : 'look', folder, shell);
  if (text !== HOLE && role !== 'look') useKnown(text.replaceAll(HOLE, ANY_ENTRY), 'mention', folder, shell);
  if (role === 'mention' || role === 'run') return;
  const refusal = changes(role) && readOnlyRefusal(text.replaceAll(HOLE, ANY_ENTRY), folder, shell);
  if (refusal) findings.object(refusal);
  const setting = changes(role) ? 'unknownWrites' : 'unknownReads';
  if (settings[setting] === 'allow' && (role === 'look' || !holds?.startsWith('secret'))) return;
  const message = `The file ${quoted(text)} is known only as the command runs (\`shell.${setting}\`). Name it.`;
  findings.object({ risk: 'high', code: 'shell_unknown_path', message });
}

function useSet(files: FileSet, role: FileRole, shell: Shell): void {
  if (role === 'mention') return;
  for (const root of files.roots) {
    const isFile = !root.among && exists(root, shell) && !isFolder(root, shell);
    useFile(root, isFile ? role : changes(role) ? 'into' : role === 'look' ? 'look' : 'search', shell);
  }
  if (role === 'look') return;
  // A search for `.env` or `*.pem` is after secrets, whatever is there now.
  for (const name of files.include ?? []) {
    if (name.length < 256) mention(`./${name.replace(/\*+$/, '').replaceAll('*', ANY_ENTRY)}`, '/', shell);
  }
  if (role !== 'search' || !shell.redacted) findProtected(files, role, shell);
}
