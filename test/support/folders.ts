import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** It tries again, since a gate that is shutting down may still be signing its log there. */
export const removeFolder = (folder) => rm(folder, { recursive: true, force: true, maxRetries: 5 });

/** A folder holding `files` (relative path to content), removed when the test ends. */
export function tempFolder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-')));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  onTestFinished(() => removeFolder(root));
  return root;
}
