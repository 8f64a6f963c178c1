import { dirname } from 'node:path';
import { isRemotePath } from '../addresses.js';
import { type Arg, baseName, HERE, joined, oneOf, PLAIN, withText } from '../arg.js';
import { guardReadOnly } from '../files.js';
import { isGateEntry, refuseGateCommand } from '../gate-command.js';
import { entriesOf, under } from '../glob.js';
import { absolutePaths, isFolder, isSystemRoot } from '../paths.js';
import type { Call, Role } from '../types.js';

export function ls({ operands, has, print }: Call): void {
  const roots = operands.length > 0 ? operands : [HERE];
  const maxDepth = has('-R --recursive') ? undefined : 1;
  print(oneOf({ roots, maxDepth, skipsHidden: !has('-a -A -f --all --almost-all'), followsLinks: true }));
}

export function remove(call: Call): void {
  const recurses = call.has('-r -R --recursive');
  if (
    call.has('--no-preserve-root') ||
    call.operands.some((arg) => (recurses || arg.among) && isSystemRoot(arg, call.shell))
  ) {
    call.raise('critical');
  }
  call.use(call.operands, recurses ? 'purge' : 'delete');
}

/** Checks where each source ends up, and gives the sources. */
function place(call: Call): readonly Arg[] {
  const [folder] = call.valuesOf('-t --target-directory');
  const sources = folder || call.operands.length < 2 ? call.operands : call.operands.slice(0, -1);
  const target = folder ?? (call.operands.length < 2 ? HERE : call.operands.at(-1)) ?? HERE;
  const isHolder = folder || sources.length > 1 || target.text.endsWith('/') || isFolder(target, call.shell);
  if (!isHolder || call.has('-T --no-target-directory')) call.use(target, 'write');
  else for (const source of sources) placeIn(target, source, call);
  // A renamed copy of the gate's command would not be recognised.
  if (sources.some((source) => isGateEntry(source, call.shell))) refuseGateCommand(call.shell);
  return sources;
}

/** A folder that is laid over another may replace the settings that both keep in a hidden folder. */
function overlay(source: Arg, target: Arg | undefined, { shell }: Call): void {
  if (!target || target.unknown) return;
  for (const from of absolutePaths(source, shell)) {
    for (const { name } of entriesOf(from, shell.budget)) {
      const over = under(target.text, name);
      if (!name.startsWith('.') || !isFolder({ text: over }, shell)) continue;
      for (const inner of entriesOf(under(from, name), shell.budget)) {
        if (inner.isFile()) guardReadOnly({ text: under(over, inner.name) }, shell);
      }
    }
  }
}

function placeIn(folder: Arg, source: Arg, call: Call): void {
  const name = baseName(source.text.replace(/(?<=[^/])\/$/, ''));
  if (source.unknown || folder.among || /^\.{0,2}$/.test(name)) call.use(folder, 'into');
  else call.use(joined([{ ...folder, text: folder.text.replace(/\/$/, '') }, { text: name }], '/'), 'write');
}

export function copy(call: Call): void {
  if (call.name === 'install' && call.has('-d --directory')) call.use(call.operands, 'make');
  else if (!call.has('-r -R -a --recursive --archive')) call.use(place(call), 'read');
  else {
    const sources = place(call);
    call.use(sources, 'pack');
    for (const source of sources) overlay(source, call.operands.at(-1), call);
  }
}

export function move(call: Call): void {
  const sources = place(call);
  if (call.operands.at(-1)?.text === '/dev/null') call.raise('destructive');
  if (sources.some((source) => isSystemRoot(source, call.shell))) call.raise('critical');
  call.use(sources, 'move');
}

/** What a link leads to can be reached through it later in the same command, where the check would not see it. */
export function link(call: Call): void {
  const sources = place(call);
  const name = call.operands.length === 2 ? call.operands[1] : undefined;
  call.use(sources, 'mention');
  call.shell.scope.inSubshell(() => {
    if (name && call.has('-s --symbolic')) {
      call.use(isFolder(name, call.shell) ? name : withText(name, dirname(name.text)), 'folder');
    }
    call.use(sources, 'load');
    for (const source of sources) guardReadOnly(source, call.shell, 'delete');
  });
}

/** One file that is emptied, or one empty folder that is removed, is an edit. Many at once are a clean-out. */
export function destroysInBulk({ operands, raise }: Call): void {
  if (operands.some((arg) => arg.bulk)) raise('destructive');
}

/** `chmod`, `chown` and the like: a mode or an owner, then files. */
export function changeMode(call: Call): void {
  const modeIsFlag = call.has('--reference') || (call.name === 'chmod' && call.has('-r -w -x -X -s -t'));
  const files = call.operands.slice(modeIsFlag ? 0 : 1);
  if (call.has('-R --recursive') && files.some((file) => isSystemRoot(file, call.shell))) call.raise('critical');
  call.use(files, 'write');
}

export function dd(call: Call): void {
  for (const operand of call.operands) {
    const key = operand.text.slice(0, 3);
    if (key === 'if=' || key === 'of=')
      call.use(withText(operand, operand.text.slice(3)), key === 'if=' ? 'read' : 'write');
    else if (operand.unknown && !/^\w+=/.test(operand.text)) call.use(operand, 'write');
  }
}

/** `gzip` and its kin replace each file, unless they write to their output. */
export function compress(call: Call): void {
  const shows = call.surely('-c --stdout --to-stdout -l --list -t --test');
  call.use(call.operands, shows ? 'read' : 'write');
}

export function tar(call: Call): void {
  const [first, ...rest] = call.args;
  if (first && !first.unknown && /^[A-Za-z]{1,30}$/.test(first.text)) {
    // The old form has no dash, and the values of its letters follow in their order.
    const flags = [...first.text].flatMap((letter) => [
      { text: `-${letter}` },
      ...('fCTXIb'.includes(letter) ? rest.splice(0, 1) : []),
    ]);
    call.shell.run([{ text: 'tar' }, ...flags, ...rest], call.input);
    return;
  }
  const packs = call.has('-c --create -r --append -u --update -A --delete');
  const archives = call.valuesOf('-f --file').filter(({ text }) => text !== '-');
  for (const archive of archives) call.use(archive, isRemotePath(archive.text) ? 'host' : packs ? 'write' : 'read');
  if (packs || !call.surely('-t --list -d --diff --compare -O --to-stdout')) call.raise('write');
  call.shell.scope.inSubshell(() => {
    call.use(call.valuesOf('-C --directory'), 'folder');
    const exclude = call.valuesOf('--exclude').map(({ text }) => baseName(text));
    if (packs)
      call.use(
        call.operands.map((root) => packed(root, exclude, call)),
        'pack',
      );
    else if (call.has('-x --extract --get') && !call.has('-O --to-stdout')) {
      call.use(HERE, 'into');
      for (const member of call.operands) guardReadOnly(member, call.shell);
    }
  });
}

function packed(root: Arg, exclude: readonly string[], { shell }: Call): Arg {
  return isFolder(root, shell) ? { ...PLAIN, among: { roots: [root], exclude, excludeFolders: exclude } } : root;
}

export function unzip(call: Call): void {
  call.use(call.operands[0], 'read');
  call.use(call.valuesOf('-d')[0] ?? HERE, 'into');
}

/** `scp` and `rsync`: each side is here or on another host. */
export function transfer(call: Call): void {
  const { operands, shell } = call;
  const exclude = call.valuesOf('--exclude').map(({ text }) => baseName(text.replace(/\/$/, '')));
  for (const [index, operand] of operands.entries()) {
    const isTarget = index > 0 && index === operands.length - 1;
    const local: Role = !isTarget ? 'pack' : operand.text.endsWith('/') || isFolder(operand, shell) ? 'into' : 'write';
    if (!isRemotePath(operand.text)) call.use(isTarget ? operand : packed(operand, exclude, call), local);
    else {
      call.use(operand, 'host');
      if (isTarget) shell.findings.reach('send');
    }
    if (local === 'into' && !isRemotePath(operand.text)) {
      for (const source of operands.slice(0, -1)) {
        if (isFolder(source, shell)) overlay(source, operand, call);
        else if (!isRemotePath(source.text)) placeIn(operand, source, call);
      }
    }
    if (isTarget && call.has('--delete') && isSystemRoot(operand, shell)) call.raise('critical');
  }
}

export function mktemp(call: Call): void {
  const [folder] = call.valuesOf('-p --tmpdir');
  const [template] = call.operands;
  call.use(folder, 'into');
  const named = template && !call.has('-t') ? template : { text: folder ? 'tmp.XXXXXXXXXX' : '/tmp/tmp.XXXXXXXXXX' };
  if (named === template && !folder) call.use(template, 'make');
  call.print(folder ? joined([folder, named], '/') : named);
}

/** `basename`, `dirname` and `realpath` of a known path, so that `cd "$(dirname x)"` can be followed. */
export function pathPart({ name, operands, flags, print }: Call): void {
  const [path] = operands;
  if (!path || operands.length > 1) return;
  if (name === 'realpath' || name === 'readlink') {
    if (name === 'realpath' ? flags.length === 0 : flags.length === 1 && flags[0]?.name === '-f') print(path);
  } else if (path.unknown) print({ ...PLAIN, unknown: path.unknown });
  else print({ text: name === 'dirname' ? dirname(path.text) : baseName(path.text.replace(/\/$/, '')) });
}
