import { realpathSync } from 'node:fs';
import { basename } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { Root } from '@modelcontextprotocol/server';
import { within } from '../../kinds/path/patterns.js';

/** The part of the client's roots that lies in the workspace. With no workspace, all of them. */
export function cutRoots(roots: readonly Root[], workspace: readonly string[]): readonly Root[] {
  if (workspace.length === 0) return roots;
  const allowed = workspace.flatMap((folder) => realFolder(pathToFileURL(folder).href) ?? []);
  const cut = roots.flatMap((root): Root[] => {
    const real = realFolder(root.uri);
    if (real === undefined) return [];
    if (allowed.some((folder) => within(folder, real))) return [{ ...root, uri: pathToFileURL(real).href }];
    return allowed
      .filter((folder) => within(real, folder))
      .map((folder) => ({ uri: pathToFileURL(folder).href, name: basename(folder) }));
  });
  return [...new Map(cut.map((root) => [root.uri, root])).values()];
}

function realFolder(uri: string): string | undefined {
  try {
    return realpathSync(fileURLToPath(uri));
  } catch {
    return undefined;
  }
}
