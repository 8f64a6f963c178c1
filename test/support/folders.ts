import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

/** A folder holding `files` (relative path to content), removed when the test ends. */
export function tempFolder(files = {}) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-')));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), content);
  }
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  return root;
}
