import { type CallToolResult, ProtocolError } from '@modelcontextprotocol/server';
import { isRecord } from '../../base/json.js';
import type { Args, JsonSchema } from '../../base/types.js';
import type { RunContext } from '../../decide/definition.js';
import { compileValidator, type Validator } from '../../decide/validator.js';
import type { Outcome, Proposal } from '../../gate/session-api.js';
import { randomNonce, wrapUntrusted } from '../../screen/wrap.js';
import type { Approver } from './approver.js';
import { redacted } from './content.js';
import type { Exchange } from './exchange.js';
import { withFullPaths } from './file-server.js';
import type { Gateway } from './gateway.js';
import type { Joined } from './host-session.js';
import { type Fields, ignore } from './protocol.js';
import { sendCall } from './send-call.js';
import { withoutTags } from './structured.js';
import type { Upstream } from './upstream/upstream.js';
import { exact, messageText, rounded } from './wire.js';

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
  if (known) await known.upstream.instance.tools.settled;
  const served = catalog.find(name);
  const given = argumentsOf(args ?? {});
  // With a workspace, the gate itself starts a relative path there and hands it on in full.
  const placed =
    served?.definition.onFiles && context.gate.workspace.length === 0
      ? await withFullPaths(served.upstream, given, exchange).catch(ignore)
      : given;
  const run =
    served &&
    (async (checked: Args, { signal }: RunContext) => {
      if (!placed) throw new Error(NO_FOLDER);
      return sendCall(served, checked, exchange, signal);
    });

  const joined = await gateway.hostSession.of(catalog.nameForClient(name), args ?? {}, exchange.meta);
  const proposal = { tool: name, args: placed ?? given };
  const outcome = await callUpstream(approver, served?.upstream, proposal, exchange, run, joined);
  const [cause] = outcome.decision.reasons;
  if (cause?.code === 'invalid_schema') context.warn(`${cause.message}. Give it an \`input\` in the policy.`, exchange);
  if (!served || outcome.value === undefined) return plainAnswer(outcome, served !== undefined);
  const { outputSchema } = served.tool;
  const result = outcome.value as CallToolResult;
  const fitting = outcome.findings.length > 0 ? await fitted(result, outputSchema) : result;
  return outcome.notice ? withNotice(fitting, outcome.notice, outputSchema) : fitting;
}

function argumentsOf(sent: unknown): unknown {
  try {
    return exact(withoutTags(sent));
  } catch {
    // Nested deeper than the stack allows. The gate refuses that, and says why.
    return sent;
  }
}

/** Takes a call through the gate. A server's protocol error is thrown again, screened, with its own code. */
export async function callUpstream(
  approver: Approver,
  upstream: Upstream | undefined,
  proposal: Proposal,
  exchange: Exchange,
  run?: (args: Args, context: RunContext) => Promise<unknown>,
  joined?: Joined,
): Promise<Outcome> {
  let failure: unknown;
  const keep = (error: unknown): never => {
    failure = error;
    throw error;
  };
  const called = await approver.call(
    proposal,
    exchange,
    run && ((args, context) => run(args, context).catch(keep)),
    joined,
  );
  const restarted = upstream?.takeRestartNotice();
  const told = (text?: string): string => [restarted, text].filter(Boolean).join('\n');
  const outcome = restarted ? { ...called, text: told(called.text), notice: told(called.notice) } : called;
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

async function fits(value: unknown, schema: JsonSchema | undefined): Promise<boolean> {
  if (!schema) return true;
  const validator =
    validators.get(schema) ?? compileValidator(rounded(schema), { closed: false }).catch(() => undefined);
  validators.set(schema, validator);
  return (await validator)?.(rounded(value)) === undefined;
}

/** Some hosts give the model only the structured content, so the notice goes there too where the schema has room. */
async function withNotice(result: CallToolResult, notice: string, schema?: JsonSchema): Promise<CallToolResult> {
  const content = [{ type: 'text' as const, text: notice }, ...result.content];
  const structuredContent = isRecord(result.structuredContent) && {
    ...result.structuredContent,
    gatelatchNotice: notice,
  };
  const hasRoom = structuredContent && (await fits(structuredContent, schema));
  return { ...result, content, ...(hasRoom && { structuredContent }) };
}

/** Falls back to text when redaction breaks the output schema, since the client would discard the result. */
async function fitted(result: CallToolResult, schema: JsonSchema | undefined): Promise<CallToolResult> {
  const { structuredContent, ...rest } = result;
  if (structuredContent === undefined || (await fits(structuredContent, schema))) return result;
  const text = wrapUntrusted(messageText(structuredContent), randomNonce());
  const content = rest.content.length > 0 ? rest.content : [{ type: 'text' as const, text }];
  return { ...rest, content: [{ type: 'text', text: NO_FIT }, ...content], isError: true };
}
