import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { messageOf } from '../base/errors.js';
import { stateFolder } from '../base/state-folder.js';
import { visibleLines } from '../base/visible.js';
import { writeWhole } from './files.js';
import type { HostName } from './hosts.js';

const BLOCK = 2;
const MOST_SORTS = 64;

/** Any other status, such as that of a crash, would let the tool run. Codex also needs a reason on stderr. */
function block(error: unknown): never {
  try {
    writeFileSync(2, `gatelatch could not check this, so it is blocked: ${visibleLines(messageOf(error))}\n`);
  } finally {
    process.exit(BLOCK);
  }
}

/** The file's first line names the build, then the sorts of event that the code below it was compiled for. */
function compiledCode(file: string, build: string): { sorts: string[]; cachedData?: Buffer } {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const end = bytes.indexOf('\n');
  const [madeFor, ...sorts] = bytes.toString('latin1', 0, end).split(',');
  return madeFor === build ? { sorts, cachedData: bytes.subarray(end + 1) } : { sorts: [] };
}

async function runBundle(host: HostName, args: string[]): Promise<void> {
  const home = stateFolder();
  const program = import.meta.dirname;
  const filename = join(program, 'hook.bundle');
  const source = readFileSync(filename, 'latin1');
  const build = source.slice('// '.length, source.indexOf('\n'));
  const cacheFile = join(home, 'cache', `hook-${process.version}-${process.arch}.v8`);
  const { sorts, cachedData } = compiledCode(cacheFile, build);
  const script = new Script(source, { filename, cachedData });
  const { run }: typeof import('./main.js') = script.runInThisContext()(createRequire(filename), filename);

  const handled = await run(host, args, { home, program, build });
  const known = script.cachedDataRejected ? [] : sorts;
  const sort = encodeURIComponent(handled.sort.toWellFormed());
  if (!known.includes(sort) && known.length < MOST_SORTS) {
    const heading = Buffer.from(`${[build, ...known, sort]}\n`);
    writeWhole(cacheFile, Buffer.concat([heading, script.createCachedData()]));
  }
  if (handled.reply) writeFileSync(1, `${JSON.stringify(handled.reply)}\n`);
}

/**
 * Handles one event and ends the process. A host starts a process for each event, so the hook's code is one script
 * (see scripts/build-hook.mjs), and what V8 compiled of it is kept in the state folder, which no tool may touch.
 */
export function launchHook(host: HostName, args: string[]): void {
  process.on('uncaughtException', block);
  runBundle(host, args).then(() => process.exit(0), block);
}
