// Other programs' settings name a script in the state folder, not Node's own path, which an upgrade of Node removes.
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import { writeAtomically } from '../../base/atomic-write.js';
import { stateFolder } from '../../base/state-folder.js';
import { quoted } from './words.js';

const START_MS = 20_000;

const scriptFile = (): string => join(stateFolder(), 'bin', 'gatelatch');
const entryFile = (): string => join(import.meta.dirname, 'gatelatch.cjs');

/** The words that start gatelatch from another program. On Windows, Node's path outlives an upgrade. */
export const startWords = (): [string, ...string[]] =>
  process.platform === 'win32' ? [process.execPath, entryFile()] : [scriptFile()];

/** Writes the script. It fixes the state folder and the store, so that every door meets the same queue. */
export function writeLauncher(): void {
  if (process.platform === 'win32') return;
  const [node, entry] = [quoted(process.execPath), quoted(entryFile())];
  const { GATELATCH_STORE: store, PATH = '' } = process.env;
  // A desktop program's PATH often lacks the folders that the user's shell has.
  const folders = PATH.split(delimiter).filter((folder) => isAbsolute(folder) && existsSync(join(folder, 'node')));
  const lines = [
    '#!/bin/sh',
    '# Written by gatelatch, for the settings of coding agents and MCP clients.',
    `export GATELATCH_HOME=${quoted(stateFolder())}`,
    ...(store ? [`export GATELATCH_STORE=${quoted(store)}`] : []),
    `[ -x ${node} ] && [ -f ${entry} ] && exec ${node} ${entry} "$@"`,
    `PATH=${['"$PATH"', ...folders.map(quoted)].join(':')}`,
    `for folder in "$HOME"/.nvm/versions/node/*/bin; do PATH=$PATH:$folder; done`,
    `[ -f ${entry} ] && command -v node >/dev/null && exec node ${entry} "$@"`,
    'found=$(command -v gatelatch) && ! [ "$found" -ef "$0" ] && exec "$found" "$@"',
    'echo "gatelatch or Node is gone. Install them again, and run: gatelatch init" >&2',
    'exit 2',
  ];
  writeAtomically(scriptFile(), `${lines.join('\n')}\n`);
  chmodSync(scriptFile(), 0o700);
}

/** Why these words, from a settings file, would not start gatelatch. It runs nothing but gatelatch's own script. */
export function startProblem(words: readonly string[]): string | undefined {
  const gone = words.find((word) => isAbsolute(word) && !existsSync(word));
  if (gone) return `it runs ${gone}, which is gone`;
  if (words[0] !== scriptFile()) return undefined;
  const { status } = spawnSync(scriptFile(), ['--version'], { stdio: 'ignore', timeout: START_MS });
  return status === 0 ? undefined : `${scriptFile()} no longer finds Node or gatelatch`;
}
