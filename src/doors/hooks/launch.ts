import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';
import { writeAtomically } from '../../base/atomic-write.js';
import { messageOf } from '../../base/errors.js';
import { stateFolder } from '../../base/state-folder.js';
import { visibleLines } from '../../base/visible.js';
import type { HostName } from './hosts/names.js';
import { standardInput } from './input.js';

const BLOCK = 2;
/** V8 compiles only what runs, and a session's first event skips much that later ones need. */
const WARM_UP_RUNS = 2;

/** Any other status, such as that of a crash, would let the tool run. Codex also needs a reason on stderr. */
function block(error: unknown): never {
  try {
    writeFileSync(2, `gatelatch could not check this, so it is blocked: ${visibleLines(messageOf(error))}\n`);
  } finally {
    process.exit(BLOCK);
  }
}

/** Picks the code cache for an event. Similar events run the same code, and a wrong guess only costs time. */
function cacheKeyOf(json: string): string {
  const event = /"hook_event_name":\s*"(?:tool\.execute\.)?(pre|post|before|after)/i.exec(json)?.[1];
  const tool = /"tool_name":\s*"(?:run_)?(bash|shell|read|edit|write|apply)/i.exec(json)?.[1];
  return event ? `${event}-${tool ?? 'other'}`.toLowerCase() : 'other';
}

/** The file's first line names the build and the runs that filled the cache. V8's cached data follows. */
function compiledCode(file: string, build: string): { runs: string[]; cachedData?: Buffer } {
  const bytes = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const end = bytes.indexOf('\n');
  const [madeFor, ...runs] = bytes.toString('latin1', 0, end).split(',');
  return madeFor === build ? { runs, cachedData: bytes.subarray(end + 1) } : { runs: [] };
}

async function runBundle(host: HostName, args: string[]): Promise<void> {
  const json = standardInput();
  const home = stateFolder();
  const program = import.meta.dirname;
  const filename = join(program, 'hook.bundle');
  const source = readFileSync(filename, 'latin1');
  const build = source.slice('// '.length, source.indexOf('\n'));
  const cacheFile = join(home, 'cache', `${host}-${process.version}-${process.arch}-${cacheKeyOf(json)}.v8`);
  const { runs, cachedData } = compiledCode(cacheFile, build);
  const script = new Script(source, { filename, cachedData });
  const { run }: typeof import('./main.js') = script.runInThisContext()(createRequire(filename), filename);

  const reply = await run(host, args, json, { home, program, build });
  const earlier = script.cachedDataRejected ? [] : runs;
  const path = `${reply ? 'reply' : 'silent'}${args.length > 0 ? ' with flags' : ''}`;
  if (earlier.filter((other) => other === path).length < WARM_UP_RUNS) {
    const heading = Buffer.from(`${[build, ...earlier, path]}\n`);
    writeAtomically(cacheFile, Buffer.concat([heading, script.createCachedData()]));
  }
  if (reply) writeFileSync(1, `${reply}\n`);
}

/**
 * Handles one event and ends the process. A host starts a process for each event, so the hook's code is one script
 * (see scripts/build-hook.mjs), and what V8 compiled of it is kept in the state folder, which no tool may touch.
 */
export function launchHook(host: HostName, args: string[]): void {
  process.on('uncaughtException', block);
  runBundle(host, args).then(() => process.exit(0), block);
}
