// A linked worktree keeps its history in another folder, which git must be able to write.
import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { distinct } from '../../base/lists.js';
import { smallFileText } from '../../kinds/path/content.js';
import { realLocation } from '../../kinds/path/locate.js';
import { within } from '../../kinds/path/patterns.js';
import { repositoryOf } from '../../kinds/path/repository.js';

/** What belongs to the main checkout alone. */
const MAIN_CHECKOUT = ['HEAD', 'index', 'modules'];

/** The repositories of those roots that are linked worktrees, and what in them belongs to other checkouts. */
export function linkedRepositories(roots: readonly string[]): { folders: string[]; guarded: string[] } {
  const inWorkspace = (path: string) => roots.some((root) => within(root, path));
  const folders = distinct(roots.flatMap((root) => repositoryOf(root) ?? [])).filter((folder) => !inWorkspace(folder));
  const guarded = folders.flatMap((folder) => [
    ...MAIN_CHECKOUT.map((name) => join(folder, name)),
    ...readdirSync(join(folder, 'worktrees')).map((name) => {
      const own = join(folder, 'worktrees', name);
      const link = realLocation(resolve(own, smallFileText(join(own, 'gitdir'))?.trim() ?? '.'));
      return basename(link) === '.git' && roots.includes(dirname(link)) ? join(own, 'gitdir') : own;
    }),
  ]);
  return { folders, guarded };
}
