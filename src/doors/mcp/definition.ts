import type { Tool } from '@modelcontextprotocol/client';
import type { ToolDefinition } from '../../decide/definition.js';
import { type LabelOptions, labelsOf } from '../../labels/tool.js';
import type { UpstreamSpec } from './upstream/spec.js';
import { rounded } from './wire.js';

/** The client cancels a call that it no longer waits for, and a server may be waiting on the user. */
const TIMEOUT_SECONDS = 3600;

/** What a server's tools, resources and prompts have in common. */
export const serverDefinition = ({ source, group }: UpstreamSpec): ToolDefinition => ({
  timeout: TIMEOUT_SECONDS,
  source,
  ...(group !== undefined && { group }),
});

/** A remote server's paths are not this machine's, so `options` hold for a local one only. */
export function toolDefinition(spec: UpstreamSpec, tool: Tool, options: LabelOptions): ToolDefinition {
  const local = spec.settings.command === undefined ? { paths: false, onFiles: false } : options;
  const { name, description, inputSchema, annotations = {} } = tool;
  const labels = labelsOf(tool, local);
  return {
    ...{ description, input: rounded(inputSchema), lenientInput: true, annotations },
    onFiles: local.onFiles,
    overwrites: local.onFiles && name === 'write_file' && labels.effect === 'destructive',
    ...labels,
    ...serverDefinition(spec),
  };
}
