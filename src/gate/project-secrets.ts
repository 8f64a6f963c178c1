// Reads the project's environment files, so that their values can be taken out of whatever a tool returns.
import { type Dirent, readdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { readEnvFile } from '../base/env-file.js';
import { distinct } from '../base/lists.js';
import { rebuildableName } from '../kinds/path/rebuildable.js';
import { KINDS } from '../kinds/registry.js';
import type { ArgumentReading } from '../kinds/types.js';
import { secretValues } from '../screen/redact/variables.js';
import type { SessionPolicy } from './session-context.js';

const ENV_FILE = /^\.env(?:rc|[._-].+)?$|\.env$|^\.(?:flaskenv|dev\.vars)$/;
const TEMPLATE = /example|sample|template|tmpl|tpl|dist|schema|defaults|\.d\.ts$/;
/** Where a monorepo keeps its packages, as in `apps/web/.env`. */
const HOLDS_PACKAGES = /^(?:apps?|packages|services|projects|libs|modules|crates|examples|src|deploy|infra)$/;
const MAX_FOLDERS = 300;
const TEMPORARY = [tmpdir(), '/tmp'];

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/** `depth` is how far below the roots to look. A folder of packages does not count as a level. */
function envFilesBelow(roots: readonly string[], depth: number): { path: string; isTemplate: boolean }[] {
  const files = [];
  const folders = roots.map((root): [string, number] => [root, depth]);
  for (const [folder, left] of folders) {
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (ENV_FILE.test(name)) files.push({ path: join(folder, name), isTemplate: TEMPLATE.test(name) });
      } else if (left > 0 && folders.length < MAX_FOLDERS && name[0] !== '.' && rebuildableName(name) !== 'yes') {
        folders.push([join(folder, name), HOLDS_PACKAGES.test(name) && roots.includes(folder) ? left : left - 1]);
      }
    }
  }
  return files;
}

/** Run before a call's arguments are logged and before its result is screened, since a command may change the files. */
export function learnProjectSecrets({ gatePaths, screen }: SessionPolicy, readings: readonly ArgumentReading[]): void {
  if (gatePaths.workspace.length === 0) return;
  const roots = gatePaths.workspace.filter((root) => !TEMPORARY.includes(root));
  const files = envFilesBelow(roots, readings.some(({ kind }) => KINDS[kind].actsOnFiles) ? 1 : 0);
  const variablesIn = (templates: boolean) =>
    files.flatMap(({ path, isTemplate }) => (isTemplate === templates ? readEnvFile(path) : []));
  const secrets = secretValues(variablesIn(false), 'file');
  if (secrets.length === 0) return;
  // A value that was copied from a template is public.
  const published = new Set(secretValues(variablesIn(true), 'file'));
  screen.addSecrets(distinct(secrets).filter((secret) => !published.has(secret)));
}
