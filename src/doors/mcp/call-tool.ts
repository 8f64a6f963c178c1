import { type CallToolResult, ProtocolError } from '@modelcontextprotocol/server';
import { ToolFailure } from '../../base/errors.js';
import type { Args, JsonSchema } from '../../base/types.js';
import type { RunContext } from '../../decide/definition.js';
import { compileValidator, type Validator } from '../../decide/validator.js';
import type { Outcome, Proposal } from '../../gate/session-api.js';
import { randomNonce, wrapUntrusted } from '../../screen/wrap.js';
import type { Approver } from './approver.js';
import type { ServedTool } from './catalog.js';
import { redacted } from './content.js';
import type { Exchange } from './exchange.js';
import { withFullPaths } from './file-server.js';
import type { Gateway } from './gateway.js';
import { type Fields, ignore } from './protocol.js';
import { relay } from './upstream/relay.js';

/** It carries the address that the user must open before the call can work. */
const URL_ELICITATION_REQUIRED = -32_042;
const NO_FIT =
  'The tool ran. Its structured result no longer fits its schema once redacted or cut, so it is given as text.';
const NO_FOLDER = 'The server did not say where a relative path starts, so nothing was run. Give the path in full.';

const validators = new WeakMap<JsonSchema, Promise<Validator | undefined>>();

/** Takes one `tools/call` through the gate, and turns its outcome into the protocol's answer. */
export async function callTool(gateway: Gateway, name: string, args: unknown, exchange: Exchange): Promise<Fields> {
  const { context, catalog, approver } = gateway;
  const known = catalog.find(name);
  if (known) await catalog.settled(known.upstream);
  const served = catalog.find(name);
  // With a workspace, the gate itself starts a relative path there and hands it on in full.
  const placed =
    served?.definition.onFiles && context.gate.workspace.length === 0
      ? await withFullPaths(served.upstream, args ?? {}, exchange.signal).catch(ignore)
      : (args ?? {});

  const run = async (checked: Args, { signal }: RunContext): Promise<Fields> => {
    const stillValid = (): void => {
      if (!served || catalog.find(name)?.digest !== served.digest)
        throw new Error('The tool has changed, and was not run.');
    };
    stillValid();
    if (!placed) throw new Error(NO_FOLDER);
    const { upstream, tool } = served as ServedTool;
    const request = { method: 'tools/call', params: { name: tool.name, arguments: checked }, tool, stillValid };
    const result = await relay(upstream, request, exchange, signal);
    if (result.isError) throw new ToolFailure('the tool reported an error', result);
    return result;
  };

  const outcome = await callUpstream(approver, { tool: name, args: placed ?? args }, exchange, served && run);
  if (!served || outcome.value === undefined) return plainAnswer(outcome, served !== undefined);
  const result = outcome.value as CallToolResult;
  return outcome.findings.length > 0 ? fitted(result, served.tool.outputSchema) : result;
}

/** Takes a call through the gate. A server's protocol error is thrown again, screened, with its own code. */
export async function callUpstream(
  approver: Approver,
  proposal: Proposal,
  exchange: Exchange,
  run?: (args: Args, context: RunContext) => Promise<Fields>,
): Promise<Outcome> {
  let failure: unknown;
  const keep = (error: unknown): never => {
    failure = error;
    throw error;
  };
  const outcome = await approver.call(proposal, exchange, run && ((args, context) => run(args, context).catch(keep)));
  if (outcome.status !== 'failed' || !(failure instanceof ProtocolError)) return outcome;
  const { code, data } = failure;
  const details = code === URL_ELICITATION_REQUIRED ? data : await redacted(approver.context.gate, data);
  throw new ProtocolError(code, outcome.text, details);
}

export const outcomeDetails = ({ status, callId, approvalId, retryAfter, decision }: Outcome): Fields => ({
  'gatelatch/outcome': { status, callId, approvalId, retryAfter, codes: decision.reasons.map(({ code }) => code) },
});

/** Some clients validate even an error's structured content against the output schema, so details go in `_meta`. */
function plainAnswer(outcome: Outcome, withheld: boolean): Fields {
  const { status, text } = outcome;
  const content = [{ type: 'text', text }];
  if (status === 'ok' && !withheld) return { content };
  return { content, isError: true, _meta: outcomeDetails(outcome) };
}

/** Falls back to text when redaction breaks the output schema, since the client would discard the result. */
async function fitted(result: CallToolResult, schema: JsonSchema | undefined): Promise<CallToolResult> {
  const { structuredContent, ...rest } = result;
  if (!schema || structuredContent === undefined) return result;
  const validator = validators.get(schema) ?? compileValidator(schema, { closed: false }).catch(() => undefined);
  validators.set(schema, validator);
  if ((await validator)?.(structuredContent) === undefined) return result;
  const text = wrapUntrusted(JSON.stringify(structuredContent), randomNonce());
  const content = rest.content.length > 0 ? rest.content : [{ type: 'text' as const, text }];
  return { ...rest, content: [{ type: 'text', text: NO_FIT }, ...content], isError: true };
}
