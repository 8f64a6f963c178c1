import { GateError } from '../../base/errors.js';
import type { Door } from '../adapters/common/door.js';
import { internedTools } from '../adapters/common/interned.js';
import type { Api } from './apis/api.js';
import { type Json, stringify } from './json.js';

/** Makes the request's tools known to the session. */
export async function declareTools(door: Door, api: Api, request: Json): Promise<void> {
  if (!request.tools?.length) return;
  const read = (text: string) =>
    JSON.parse(text).map((tool: Json) => ({ ...api.tools.read(tool), runsElsewhere: false }));
  await door.tools.add(internedTools(stringify(request.tools), read));
}

export interface Offer {
  /** The request, with only the tools that the model may see. */
  readonly request: Json;
  /** Those of them whose calls pass as they are. */
  readonly unguarded: readonly string[];
}

/** Throws for a tool that the gate cannot stop, unless the policy hides it or names it among `allowed`. */
export async function offerTools(door: Door, api: Api, request: Json, allowed: readonly string[]): Promise<Offer> {
  const given: Json[] = request.tools ?? [];
  const shown = given.length > 0 ? (await door.tools.list()).shown : new Map();
  const unstoppable = api.otherTools(request);
  const unguarded = [...unstoppable];
  const tools = given.flatMap((tool) => {
    const { name, runsElsewhere } = api.tools.read(tool);
    const changes = shown.get(name);
    if (!changes) return [];
    if (runsElsewhere) unstoppable.push(name);
    if (allowed.includes(name)) unguarded.push(name);
    return api.tools.change(tool, changes);
  });
  const refused = unstoppable.find((name) => !allowed.includes(name));
  if (refused) {
    const remedy = `to offer it all the same, add it to \`proxy.unguarded\` in the policy`;
    throw new GateError('invalid_input', `the gate cannot judge the calls of the provider's \`${refused}\`; ${remedy}`);
  }
  if (given.length === 0) return { request, unguarded };
  // The APIs refuse an empty list, and these settings without one.
  const none = { tools: undefined, tool_choice: undefined, parallel_tool_calls: undefined };
  return { request: { ...request, ...(tools.length > 0 ? { tools } : none) }, unguarded };
}
