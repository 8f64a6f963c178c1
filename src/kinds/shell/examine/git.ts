import { basename, dirname, resolve } from 'node:path';
import { type Arg, COMPUTED, HERE, oneOf, withText } from '../arg.js';
import { isDisposable } from '../cleanup.js';
import { under } from '../glob.js';
import { absolutePaths, exists, isFolder } from '../paths.js';
import { printsVariables } from '../secrets.js';
import type { Call } from '../types.js';

const HARMLESS_SETTING = /^(color\.|advice\.|user\.(name|email)$|core\.(quotepath|abbrev)$|log\.|status\.|column\.)/i;
const COMMAND_SETTING =
  /^(core\.(pager|editor|sshcommand|fsmonitor|askpass|gitproxy)|sequence\.editor|diff\.external|gpg\.program|pager\..*|alias\..*|credential\..*helper|.*\.(textconv|clean|smudge|process|driver|cmd|command))$/i;
const STEERING_SETTING = /^(core\.hookspath|include\.path|includeif\..*|url\..*insteadof|init\.templatedir)$/i;

function useSetting(key: string, value: Arg, call: Call): void {
  if (/^(core\.pager|pager\.)/i.test(key) && /^(cat|false|)$/.test(value.text)) return;
  if (!HARMLESS_SETTING.test(key)) call.raise('write');
  if (!COMMAND_SETTING.test(key)) return;
  const isGitAlias = /^alias\./i.test(key) && !value.text.startsWith('!');
  call.use({ ...value, text: isGitAlias ? `git ${value.text}` : value.text.replace(/^!/, '') }, 'script');
}

/** `git -c key=value` */
export function settings(call: Call): void {
  for (const setting of call.valuesOf('-c')) {
    const [key = ''] = setting.text.split('=', 1);
    useSetting(key, withText(setting, setting.text.slice(key.length + 1)), call);
  }
}

export function config(call: Call): void {
  const verb = /^(get|list|set|unset|edit|rename-section|remove-section)$/.exec(call.operands[0]?.text ?? '')?.[0];
  const [key, value] = call.operands.slice(verb ? 1 : 0);
  if (key && !value && verb !== 'unset' && !call.has('--unset')) printsVariables(call, [key]);
  if (verb === 'get' || verb === 'list' || call.surely('--get --get-all --get-regexp --get-urlmatch -l --list')) return;
  if (verb || value || key?.unknown) call.raise('write');
  if (!key || !value) return;
  useSetting(key.text, value, call);
  call.use(call.valuesOf('-f --file'), 'write');
  // Such a setting makes a later, harmless-looking git command run something else.
  if (COMMAND_SETTING.test(key.text) || STEERING_SETTING.test(key.text)) call.use({ text: '.git/config' }, 'write');
}

/** The files that git lists for some pathspecs. `tracked` is off where the list may take in ignored files. */
function listed(pathspecs: readonly Arg[], tracked: boolean): Arg {
  const outside = pathspecs.filter(({ text, unknown }) => unknown === undefined && /^(\/|\.\.)/.test(text));
  const names = pathspecs.map(({ text }) => basename(text));
  const include = names.length > 0 && names.every((name) => /^\*.|^\.env/.test(name)) ? names : undefined;
  return oneOf({ roots: [HERE, ...outside], include, tracked });
}

export function status({ has, print }: Call): void {
  print({ ...COMPUTED, rows: { files: { roots: [HERE], tracked: !has('--ignored') }, nameFirst: false } });
}

export function listFiles({ operands, has, print }: Call): void {
  print(listed(operands, !has('-i --ignored') && (!has('-o --others') || has('--exclude-standard'))));
}

/** Operands are revisions or paths, or both as in `HEAD:.env`. */
export function revisions(call: Call): void {
  if (call.surely('--name-only') && call.name.startsWith('git diff') && !call.has('--no-index'))
    call.print(listed(call.operands.slice(call.beforeDashes ?? Infinity), true));
  for (const operand of call.operands) {
    const path = withText(operand, operand.text.replace(/^[^:]*:(?![(!^])(\d:)?/, ''));
    const isOutside = /^(\/|\.\.\/)/.test(path.text) || call.has('--no-index');
    if (!/^:[(!^]/.test(path.text)) call.use(path, isOutside ? 'read' : 'mention');
  }
}

export function grep(call: Call): void {
  const paths = call.operands.slice(call.valuesOf('-e -f').length > 0 ? 0 : 1);
  call.use(paths, 'mention');
  const tracked = !call.has('--no-index --untracked --no-exclude-standard');
  if (!tracked) call.use(oneOf({ roots: paths.length > 0 ? paths : [HERE] }), 'search');
  if (call.surely('-l --name-only --files-with-matches')) call.print(listed(paths, tracked));
}

/** Uncommitted work is thrown away. A checkpoint holds it, so the user may ask for that. */
function discardsWork({ shell: { findings, settings, remote } }: Call): void {
  findings.destroy(settings.namedDeletions === 'allow' && !remote ? { requests: ['discard'] } : undefined);
  findings.unnamed = 'delete';
}

export function reset(call: Call): void {
  if (!call.has('--hard')) return;
  if (call.operands.every(({ text }) => text === 'HEAD')) discardsWork(call);
  else call.raise('destructive');
}

export function clean(call: Call): void {
  const { operands, shell } = call;
  if (call.surely('-n --dry-run')) return;
  if (operands.length > 0 && operands.every((path) => isDisposable(path, shell))) call.use(operands, 'purge');
  else if (call.has('-x -X')) call.raise('destructive');
  else discardsWork(call);
}

/** A new worktree beside the workspace becomes a part of it (`paths.worktrees`). */
export function addWorktree({ operands: [folder], shell, use }: Call): void {
  const places = folder && shell.path.settings.worktrees && !exists(folder, shell) ? absolutePaths(folder, shell) : [];
  const isBeside = (path: string): boolean =>
    shell.path
      .roots()
      .some((root) => dirname(root) !== '/' && [dirname(path), dirname(dirname(path))].includes(dirname(root))) &&
    !/\/\.[^/]*(\/[^/]*)?$/.test(path) &&
    shell.path.classify(path) === undefined;
  if (places.length === 0 || !places.map((path) => resolve(path)).every(isBeside)) use(folder, 'make');
}

/** Putting back a named file is an edit that undo can reverse. Putting back a folder or a pattern discards work. */
function discard(paths: readonly Arg[], call: Call): void {
  for (const path of paths) {
    const isMany = path.bulk || path.unknown || /^:|[*?]|^\.{1,2}$|\/$/.test(path.text) || isFolder(path, call.shell);
    if (isMany) discardsWork(call);
    else call.use(path, 'write');
  }
}

export function checkout(call: Call): void {
  const { operands, beforeDashes, shell } = call;
  if (call.has('-b -B --orphan')) return;
  const [first] = operands;
  const firstIsPath = first && (exists(first, shell) || /^:|\*|^\.$|\/$/.test(first.text));
  discard(operands.slice(beforeDashes ?? (firstIsPath ? 0 : 1)), call);
}

export function restore(call: Call): void {
  if (!call.surely('-S --staged') || call.has('-W --worktree')) discard(call.operands, call);
}

export function push(call: Call): void {
  const [remote, ...refs] = call.operands;
  call.use(remote, 'source');
  if (remote?.unknown) call.shell.findings.reach('send', { opaque: true });
  if (refs.some(({ text }) => /^[+:]./.test(text))) call.raise('destructive');
}

/** `git branch` and `git tag` list, unless they are given a name to make. */
export const listsOrMakes =
  (listing: string) =>
  (call: Call): void => {
    if (call.operands.length > 0 && !call.surely(listing)) call.raise('write');
    const isSweeping = call.has('-f --force') || (call.name === 'git tag' && call.operands.some((arg) => arg.bulk));
    if (call.has('-d --delete') && isSweeping) call.raise('destructive');
  };

export function remove(call: Call): void {
  if (call.surely('--cached')) return;
  if (call.operands.some(({ text }) => /[*?]/.test(text))) call.raise('destructive');
  call.use(call.operands, call.has('-r -f --force') ? 'purge' : 'delete');
}

/** Follows `cd "$(git rev-parse --show-toplevel)"`. */
export function topLevel({ args, shell, print }: Call): void {
  const { scope } = shell;
  let [folder] = scope.state.folders;
  if (args.length !== 1 || args[0]?.text !== '--show-toplevel' || scope.state.folders.length > 1) return;
  if (!folder || scope.get('GIT_DIR') || scope.get('GIT_WORK_TREE')) return;
  while (folder !== '/' && !exists({ text: under(folder, '.git') }, shell)) folder = dirname(folder);
  if (folder !== '/') print({ text: folder });
}

/** `--check` and `--stat` keep a patch from being applied, unless `--apply` follows. */
export function applyPatch(call: Call): void {
  if (!call.surely('--check --stat --numstat --summary') || call.has('--apply --build-fake-ancestor'))
    call.raise('write');
}
