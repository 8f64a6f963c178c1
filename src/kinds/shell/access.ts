import type { Access } from '../types.js';
import type { FileRole } from './types.js';

export const ACCESS: Readonly<Record<Exclude<FileRole, 'mention' | 'handle'>, Access>> = {
  look: 'read',
  read: 'read',
  search: 'read',
  pack: 'read',
  load: 'read',
  env: 'read',
  run: 'run',
  write: 'write',
  append: 'write',
  into: 'write',
  make: 'write',
  delete: 'delete',
  purge: 'delete',
  move: 'delete',
};

export const isUnsure = (role: string): role is 'mention' | 'handle' => role === 'mention' || role === 'handle';
export const isFileRole = (role: string): role is FileRole => isUnsure(role) || Object.hasOwn(ACCESS, role);
export const changes = (role: FileRole): boolean =>
  !isUnsure(role) && (ACCESS[role] === 'write' || ACCESS[role] === 'delete');
