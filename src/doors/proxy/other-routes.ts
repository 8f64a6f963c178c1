import { parsedJson } from '../../base/json.js';
import type { Session } from '../../gate/session-api.js';
import { checkBudget, estimatedTokens } from './budget.js';
import type { Downstream } from './downstream.js';
import { notJudged } from './errors.js';
import { returnedHeaders, type Upstream, wholeBody } from './upstream.js';

/** These run a model out of the gate's sight, hand out keys, or show stored replies with their refused calls. */
const REFUSED =
  /\/(batches|assistants|threads|realtime|chatkit|agents|sessions|evals|organizations?)(\/|$)|\/(responses|chat\/completions)(\/|$)/;
const CALL =
  /"(tool_?calls|function_?call|tool_?use)"\s{0,9}:\s{0,99}(\{|\[\s{0,99}\{)|"type"\s{0,9}:\s{0,9}"(tool_use|\w{1,40}_call)"/i;
const RESULT = /"type":"(tool_result|\w{1,40}_call_output)"|"role":"(tool|function)"/;
const SPENDS = /\/(completions|complete|responses\/compact)$/;
const TOKENS = /"total_tokens"\s{0,9}:\s{0,9}(\d{1,12})/g;
/** Longer than any match of `CALL` or `TOKENS`. */
const OVERLAP = 256;

/** Throws for a request under which a model could make calls, or read results, out of the gate's sight. */
export function checkRoute(method: string, route: string, body: Buffer): void {
  if (method !== 'DELETE' && REFUSED.test(route)) throw notJudged(`\`${method} ${route}\``);
  const request = (parsedJson(body.toString()) ?? {}) as Record<string, unknown>;
  if (request.tools || request.functions || RESULT.test(JSON.stringify(request)))
    throw notJudged(`a request with tools or their results to \`${route}\``);
}

/** Whether the route runs the model, although no call can come of it. */
export const spendsTokens = (method: string, route: string): boolean => method === 'POST' && SPENDS.test(route);

interface Forwarding {
  readonly upstream: Upstream;
  readonly downstream: Downstream;
  readonly body: Buffer;
  /** Refuses an answer with a call in it. */
  readonly isScanned: boolean;
  /** The session whose budgets the request counts against. */
  readonly payer?: Session;
}

/** Forwards a request for anything but a reply with calls, such as embeddings or files. */
export async function forward({ upstream, downstream, body, isScanned, payer }: Forwarding): Promise<void> {
  if (payer) await checkBudget(payer);
  const reply = await upstream.send(body.length > 0 ? body : undefined);
  downstream.headers = returnedHeaders(reply);
  if (reply.statusCode >= 300) return downstream.end(await wholeBody(reply), reply.statusCode);

  let [tail, bytes, tokens] = ['', body.length, 0];
  function inspect(chunk: Buffer): Buffer {
    const text = tail + chunk.toString('latin1');
    tail = text.slice(-OVERLAP);
    bytes += chunk.length;
    if (payer) for (const [, count] of text.matchAll(TOKENS)) tokens = Number(count);
    if (isScanned && CALL.test(text)) throw notJudged("the upstream's answer");
    return chunk;
  }
  const isWhole = reply.statusCode !== 200 || String(reply.headers['content-type']).startsWith('application/json');
  let whole: Buffer | undefined;
  try {
    if (isWhole) whole = inspect(await wholeBody(reply));
    else for await (const chunk of reply.body) await downstream.write(inspect(chunk));
  } finally {
    await payer?.usage({ tokens: tokens || estimatedTokens(bytes) });
  }
  downstream.end(whole ?? '', reply.statusCode);
}
