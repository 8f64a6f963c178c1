import { closeSync, fstatSync } from 'node:fs';
import { GateError } from '../../base/errors.js';
import { within } from '../../kinds/path/patterns.js';
import { holdEntry, lookAt } from '../files/pinned.js';
import { ancestors } from '../files/walk.js';
import { PRIVATE_IN_SYSTEM, realPaths, systemPaths } from './host.js';

/** Real paths, none of them a link. */
export interface MountPlan {
  readonly home: string;
  readonly writable: readonly string[];
  readonly readable: readonly string[];
  /** Read-only places in the writable ones. */
  readonly guarded: readonly string[];
  readonly hidden: readonly string[];
  /** Other tenants' folders that the system's mounts would show. */
  readonly covered?: readonly string[];
}

const SCRATCH_BYTES = String(2 * 1024 ** 3);
const FIRST_DESCRIPTOR = 3;
const MAX_PROTECTED = 1500;

function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => ![...ancestors(path)].some((folder) => all.has(folder)));
}

/** The folders between the workspace roots and what is protected, deepest first. */
function foldersAbove(protectedPaths: readonly string[], roots: readonly string[]): string[] {
  const folders = new Set<string>();
  const belowRoot = (path: string) => roots.some((root) => root !== path && within(root, path));
  for (const path of protectedPaths) {
    for (const folder of ancestors(path)) if (belowRoot(folder)) folders.add(folder);
  }
  return [...folders].sort((a, b) => b.length - a.length);
}

/** Bubblewrap's arguments for a file system, and the descriptors that they refer to. Call `release` once it has started. */
export class Mounts {
  readonly args: string[] = [];
  readonly descriptors: (number | string)[] = [];

  #pass(entry: number | string): string {
    return String(FIRST_DESCRIPTOR + this.descriptors.push(entry) - 1);
  }

  /** By descriptor, so that a link swapped in meanwhile cannot bring another part of the host into view. */
  #bind(option: '--bind-fd' | '--ro-bind-fd', real: string): void {
    const fd = holdEntry(real);
    this.args.push(option, this.#pass(fd), real);
    if (fstatSync(fd).isSymbolicLink()) throw new GateError('path_changed', `\`${real}\` has become a link`);
  }

  #scratch(path: string): void {
    this.args.push('--size', SCRATCH_BYTES, '--tmpfs', path);
  }

  #hide(real: string): void {
    const stats = lookAt(real);
    if (stats?.isDirectory()) this.args.push('--tmpfs', real, '--remount-ro', real);
    // Opening it fails. An empty file would be worse: git would commit it in the real one's place.
    else if (stats) this.args.push('--ro-bind', '/dev/null', real);
  }

  /** `files` are made from text, by path. */
  build(view: MountPlan, files: Readonly<Record<string, string>>): void {
    const writable = outermost(view.writable);
    const [guarded, hidden] = [outermost(view.guarded), outermost(view.hidden)];
    const pinned = foldersAbove([...guarded, ...hidden], writable);
    if (guarded.length + hidden.length + pinned.length > MAX_PROTECTED) {
      const advice = 'List test fixtures in `paths.secret.except`, or choose a smaller `workspace`';
      throw new GateError('sandbox_too_large', `the sandbox can protect ${MAX_PROTECTED} paths at most. ${advice}`);
    }

    for (const path of systemPaths()) this.args.push('--ro-bind', path, path);
    for (const path of realPaths(PRIVATE_IN_SYSTEM)) this.args.push('--tmpfs', path);
    for (const path of outermost(view.covered ?? [])) this.args.push('--tmpfs', path);
    this.args.push('--proc', '/proc', '--dev', '/dev');
    for (const path of ['/dev/shm', '/tmp', '/var/tmp', view.home]) this.#scratch(path);
    for (const [path, text] of Object.entries(files)) this.args.push('--file', this.#pass(text), path);
    for (const path of outermost(view.readable)) this.#bind('--ro-bind-fd', path);

    // Renaming `.git` would free its name for a copy with other hooks. A mount point cannot be renamed, even when a later
    // mount covers it; so these folders are pinned underneath, and the workspace on top stays one file system.
    if (pinned.length > 0) for (const root of writable) this.#bind('--bind-fd', root);
    for (const folder of pinned) this.args.push('--tmpfs', folder);
    for (const root of writable) this.#bind('--bind-fd', root);

    for (const path of guarded) this.#bind('--ro-bind-fd', path);
    for (const path of hidden) this.#hide(path);
    this.args.push('--remount-ro', '/dev', '--remount-ro', '/');
  }

  release(): void {
    for (const entry of this.descriptors.splice(0)) if (typeof entry === 'number') closeSync(entry);
  }
}
