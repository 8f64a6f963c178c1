import type { ClientCapabilities, ServerCapabilities } from '@modelcontextprotocol/server';
import { fingerprintOf } from '../../base/digest.js';
import { isRecord } from '../../base/json.js';
import type { Upstream } from './upstream/upstream.js';

const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';

/** What a server is told that the client can do. A task's result would reach the client unscreened, so none is offered. */
export function mirrored(client: ClientCapabilities, allowsSampling: boolean): ClientCapabilities {
  const { tasks, sampling, extensions, ...rest } = client;
  const { [TASKS_EXTENSION]: _, ...kept } = extensions ?? {};
  return { ...rest, ...(allowsSampling && sampling && { sampling }), ...(extensions && { extensions: kept }) };
}

/** Names a set of capabilities, leaving out their settings. */
export function audienceOf(capabilities: ClientCapabilities): string {
  const names = Object.entries(capabilities).flatMap(([name, parts]) => [
    name,
    ...Object.keys(isRecord(parts) ? parts : {}).map((part) => `${name}.${part}`),
  ]);
  return fingerprintOf(names.sort()).slice(0, 16);
}

/** What the client is told that the gateway can do. A server that has not answered yet may turn out to do anything. */
export function advertised(upstreams: readonly Upstream[]): ServerCapabilities {
  const any = (has: (capabilities: ServerCapabilities) => unknown): boolean =>
    upstreams.some(({ capabilities }) => !capabilities || has(capabilities));
  return {
    tools: { listChanged: true },
    logging: {},
    ...(any(({ prompts }) => prompts) && { prompts: { listChanged: true } }),
    ...(any(({ completions }) => completions) && { completions: {} }),
    ...(any(({ resources }) => resources) && {
      resources: { listChanged: true, subscribe: any(({ resources }) => resources?.subscribe) },
    }),
  };
}
