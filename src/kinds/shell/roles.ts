import { resolve } from 'node:path';
import { isFileRole } from './access.js';
import { useHost, useSource, useUrl } from './addresses.js';
import { type Arg, HOLE } from './arg.js';
import { useCode } from './code.js';
import { useFile } from './files.js';
import { isFolder } from './paths.js';
import type { Role, Shell } from './types.js';

/** Gives an argument the checks of its role. */
export function useAs(arg: Arg, role: Role, shell: Shell): void {
  if (role === 'text') return;
  if (isFileRole(role)) useFile(arg, role, shell);
  else if (role === 'url') useUrl(arg, shell);
  else if (role === 'host') useHost(arg, shell);
  else if (role === 'folder') enter(arg, shell);
  else if (role === 'code') useCode(arg, shell);
  else if (role === 'source') {
    if (!useSource(arg, shell)) useFile(arg, 'mention', shell);
  } else if (role === 'script') {
    shell.findings.raise('write', 'a command');
    shell.scope.inSubshell(() => shell.script(arg));
  } else if (arg.contentOf || arg.text === HOLE) {
    shell.findings.raise('write', 'SQL');
    const message = 'A database is given SQL from a file or another command, which cannot be checked. Write it out.';
    shell.findings.object({ risk: 'high', code: 'shell_unknown_sql', message });
  } else if (arg.text.trim() !== '') {
    if (arg.unknown) shell.findings.raise('write', 'SQL');
    shell.budget.spend(100, arg.text.length);
    shell.findings.queries.push({ text: arg.text.replaceAll(HOLE, 'unknown'), dialect: role });
  }
}

/** Moves the shell, as `cd` does: `..` undoes the last name, even if that was a link. */
export function enter(arg: Arg, shell: Shell): void {
  const { scope } = shell;
  const lost = arg.unknown || (scope.get('CDPATH') && !/^[./]/.test(arg.text));
  const from = arg.text.startsWith('/') ? ['/'] : scope.state.folders;
  const folders = lost ? [] : from.map((folder) => resolve(folder, arg.text));
  scope.moveTo(folders, { mayFail: !folders.every((text) => isFolder({ text }, shell)) });
}
