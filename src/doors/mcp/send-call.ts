import type { CallToolResult, Tool } from '@modelcontextprotocol/client';
import { ToolFailure } from '../../base/errors.js';
import { parsedExact } from '../../base/long-integers.js';
import type { Args } from '../../base/types.js';
import { type Exchange, unattended } from './exchange.js';
import { hasRelativePath } from './file-server.js';
import { relay } from './upstream/relay.js';
import type { Upstream } from './upstream/upstream.js';
import { exact, forWire } from './wire.js';

/** A server's tool, as it passed its pin. */
export interface Target {
  readonly upstream: Upstream;
  readonly tool: Tool;
  readonly digest: string;
}

/** A server's whole result, as opposed to the data in it. */
export class ServerResult {
  constructor(readonly result: CallToolResult) {}

  /** For a result that its presenter cannot take apart, and that is then screened as a plain value. */
  toJSON(): CallToolResult {
    return this.result;
  }
}

/** Sends a call that the gate has cleared, unless the tool has changed meanwhile. */
export async function sendCall(
  { upstream, tool, digest }: Target,
  args: Args,
  exchange: Exchange,
  signal: AbortSignal,
): Promise<ServerResult> {
  const stillValid = (): void => {
    if (!upstream.host.catalog.serves(upstream, digest)) throw new Error('The tool has changed, and was not run.');
  };
  stillValid();
  const request = { method: 'tools/call', params: { name: tool.name, arguments: forWire(args) }, tool, stillValid };
  const result = (await relay(upstream, request, exchange, signal)) as CallToolResult;
  if (result.isError) throw new ToolFailure('the tool reported an error', new ServerResult(result));
  return new ServerResult(result);
}

/** A result's structured content, else its text, parsed if it is JSON. */
export function dataOf({ content = [], structuredContent }: CallToolResult): unknown {
  if (structuredContent !== undefined) return exact(structuredContent);
  const texts = content.flatMap((block) => (block.type === 'text' ? block.text : []));
  return parsedExact(texts[0] ?? '') ?? texts.join('\n');
}

/** Runs a tool for a caller that is no MCP client, such as a policy's `facts`. Gives its data, unless that would lose a part. */
export async function runForData(target: Target, onFiles: boolean, args: Args, signal: AbortSignal): Promise<unknown> {
  const { upstream } = target;
  if (onFiles && hasRelativePath(args)) throw new Error('Nothing was run. Give the path in full.');
  await upstream.instance.tools.settled;
  const whole = await upstream.host.track(() => sendCall(target, args, unattended(signal), signal));
  const { content = [], structuredContent } = whole.result;
  const data = dataOf(whole.result);
  const isText = content.every(({ type }) => type === 'text');
  return isText && (structuredContent !== undefined || content.length <= 1 || typeof data === 'string') ? data : whole;
}
