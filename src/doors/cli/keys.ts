// `keys list`, `keys rotate` and `keys retire`.
import { GateError } from '../../base/errors.js';
import { type KeyName, keyFiles, retireKeys, rotateKey } from '../../base/keys.js';
import { stateFolder } from '../../base/state-folder.js';
import type { StoreFlags } from './flags.js';
import { print, table, timeOf } from './output.js';

export function list(names: readonly KeyName[], flags: StoreFlags): void {
  const all = names.flatMap((name) => keyFiles(stateFolder(), name).map((key) => ({ name, ...key })));
  const rows = all.map(({ name, state, from, file }) => [name, state, from ? timeOf(from) : '', file]);
  print(flags, all, () => table(['KEY', 'STATE', 'SIGNS FROM', 'FILE'], rows, 'No key has been made yet.'));
}

export function rotate(name: KeyName, flags: StoreFlags & { readonly overlap: number }): void {
  const key = rotateKey(stateFolder(), name, flags.overlap * 60_000);
  print(flags, key, () => `${key.file} signs from ${timeOf(key.from)}. Every node needs that file by then.`);
}

export function retire(name: KeyName, flags: StoreFlags): void {
  const files = retireKeys(stateFolder(), name);
  if (files.length === 0) {
    throw new GateError('not_found', `no \`${name}\` key has been replaced yet: see \`gatelatch keys list\``);
  }
  print(flags, files, () => `Retired ${files.join(', ')}. Do the same wherever the keys were copied.`);
}
