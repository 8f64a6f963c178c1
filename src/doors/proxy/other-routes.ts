import { parsedJson } from '../../base/json.js';
import type { Downstream } from './downstream.js';
import { notJudged } from './errors.js';
import { returnedHeaders, type Upstream, wholeBody } from './upstream.js';

/** These run a model out of the gate's sight, hand out keys, or show stored replies with their refused calls. */
const REFUSED =
  /\/(batches|assistants|threads|realtime|chatkit|agents|sessions|evals|organizations?)(\/|$)|\/(responses|chat\/completions)(\/|$)/;
const CALL =
  /"(tool_?calls|function_?call|tool_?use)"\s{0,9}:\s{0,99}(\{|\[\s{0,99}\{)|"type"\s{0,9}:\s{0,9}"(tool_use|\w{1,40}_call)"/i;
const RESULT = /"type":"(tool_result|\w{1,40}_call_output)"|"role":"(tool|function)"/;
/** Longer than any match of `CALL`. */
const OVERLAP = 256;

/** Throws for a request under which a model could make calls, or read results, out of the gate's sight. */
export function checkRoute(method: string, route: string, body: Buffer): void {
  if (method !== 'DELETE' && REFUSED.test(route)) throw notJudged(`\`${method} ${route}\``);
  const request = (parsedJson(body.toString()) ?? {}) as Record<string, unknown>;
  if (request.tools || request.functions || RESULT.test(JSON.stringify(request)))
    throw notJudged(`a request with tools or their results to \`${route}\``);
}

/** Forwards a request for anything but a model's reply, such as embeddings or files. `isScanned` refuses an answer with a call in it. */
export async function forward(
  upstream: Upstream,
  downstream: Downstream,
  body: Buffer,
  isScanned: boolean,
): Promise<void> {
  const reply = await upstream.send(body.length > 0 ? body : undefined);
  const check = (text: string): void => {
    if (isScanned && CALL.test(text)) throw notJudged("the upstream's answer");
  };
  downstream.headers = returnedHeaders(reply);
  if (reply.statusCode >= 300) return downstream.end(await wholeBody(reply), reply.statusCode);
  if (reply.statusCode !== 200 || String(reply.headers['content-type']).startsWith('application/json')) {
    const whole = await wholeBody(reply);
    check(whole.toString('latin1'));
    return downstream.end(whole, reply.statusCode);
  }
  let tail = '';
  for await (const chunk of reply.body) {
    const text = tail + chunk.toString('latin1');
    check(text);
    tail = text.slice(-OVERLAP);
    await downstream.write(chunk);
  }
  downstream.end('');
}
