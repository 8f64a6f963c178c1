import type { Access } from '../types.js';
import type { FileRole } from './types.js';

export const ACCESS: Readonly<Record<Exclude<FileRole, 'mention'>, Access>> = {
  look: 'read',
  read: 'read',
  search: 'read',
  pack: 'read',
  load: 'read',
  run: 'run',
  write: 'write',
  into: 'write',
  make: 'write',
  delete: 'delete',
  move: 'delete',
};

export const isFileRole = (role: string): role is FileRole => role === 'mention' || Object.hasOwn(ACCESS, role);
export const changes = (role: FileRole): boolean =>
  role !== 'mention' && (ACCESS[role] === 'write' || ACCESS[role] === 'delete');
