import { dirname, isAbsolute } from 'node:path';
import type { PreparedCall } from '../../decide/compile.js';
import type { GrantTarget } from '../../decide/grants.js';
import { targetsOf } from '../../decide/origin/targets.js';
import type { OriginObjection } from '../../decide/origin/types.js';
import type { PathClass, PathKind } from '../../kinds/path/index.js';
import { isDirectory } from '../../kinds/path/locate.js';
import { KINDS } from '../../kinds/registry.js';
import { mayBePathName } from '../../labels/arguments.js';

const COVERABLE: readonly (PathClass | undefined)[] = [undefined, 'config'];
const WEB_ADDRESS = /^(?:https?:\/\/|[\w-]+(?:\.[\w-]+)+(?:[:/]|$))/i;

/** Finds the host or folders of each of a call's targets, for matching against grants. */
export function grantTargetsOf(
  call: PreparedCall,
  objections: readonly OriginObjection[],
  path: PathKind,
): GrantTarget[] {
  const places = new Map<string, GrantTarget>();
  for (const reading of call.readings) {
    if (KINDS[reading.kind].code) continue;
    for (const { real } of reading.paths ?? [])
      places.set(real, { value: real, locates: true, folders: foldersOf(real) });
  }
  for (const { argument = '', value } of [...targetsOf(call.tool.origin, call), ...objections]) {
    if (value === undefined || places.has(value)) continue;
    const isPathName = mayBePathName(argument);
    places.set(value, {
      value,
      locates: isPathName || /[./\\@:]/.test(value),
      host: isPathName && !value.includes('://') ? undefined : hostOf(value),
      folders: isAbsolute(value) ? coverableFolders(value, path) : [],
    });
  }
  return [...places.values()];
}

function hostOf(value: string): string | undefined {
  const address = value.includes('://') ? value : `https://${value}`;
  return WEB_ADDRESS.test(value) && !/[\s\\]/.test(value) && URL.canParse(address) ? new URL(address).host : undefined;
}

/** A path with no kind has had no check. No folder covers it if it is something that runs later, such as a git hook. */
function coverableFolders(value: string, path: PathKind): string[] {
  const real = path.read(value, 'write').paths?.[0]?.real;
  return real === undefined || !COVERABLE.includes(path.classify(real)) ? [] : foldersOf(real);
}

function foldersOf(real: string): string[] {
  const folders = isDirectory(real) ? [real] : [];
  for (let inner = real; dirname(inner) !== inner; inner = dirname(inner)) folders.push(dirname(inner));
  return folders;
}
