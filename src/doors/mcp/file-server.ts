import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { CallToolResult } from '@modelcontextprotocol/client';
import { isRecord, mapStrings } from '../../base/json.js';
import type { Args } from '../../base/types.js';
import { LIST_FOLDERS, takesFullPath } from '../../labels/tool.js';
import type { Exchange } from './exchange.js';
import { relay } from './upstream/relay.js';
import type { Upstream } from './upstream/upstream.js';

const pathsIn = (args: Args): [string, unknown][] => Object.entries(args).filter(([name]) => takesFullPath(name));

export const hasRelativePath = (args: Args): boolean =>
  pathsIn(args).some(([, value]) => [value].flat().some((path) => typeof path === 'string' && !isAbsolute(path)));

/**
 * A file server starts a relative path from its first folder, which the client's roots may change at any time. The gate
 * would start it from its own and so judge another file, so it is given the path in full.
 */
export async function withFullPaths(upstream: Upstream, args: unknown, exchange: Exchange): Promise<unknown> {
  if (!isRecord(args) || !hasRelativePath(args)) return args;
  const folder = await firstFolder(upstream, exchange);
  const inFull = (path: string): string => {
    if (isAbsolute(path)) return path;
    return /^~($|\/)/.test(path) ? join(homedir(), path.slice(1)) : join(folder, path);
  };
  return { ...args, ...Object.fromEntries(pathsIn(args).map(([name, value]) => [name, mapStrings(value, inFull)])) };
}

async function firstFolder(upstream: Upstream, exchange: Exchange): Promise<string> {
  const request = { method: 'tools/call', params: { name: LIST_FOLDERS, arguments: {} } };
  const { content } = (await relay(upstream, request, exchange)) as CallToolResult;
  const lines = content.flatMap((block) => (block.type === 'text' ? block.text.split(/\r?\n/) : []));
  const folder = lines.find((line) => isAbsolute(line));
  if (folder === undefined) throw new Error(`the server \`${upstream.spec.name}\` names no folder`);
  return folder;
}
