import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolRequestParams,
  type Client,
  isInputRequiredResult,
  LOG_LEVEL_META_KEY,
  ProtocolError,
  type RequestOptions,
  specTypeSchemas,
  type Tool,
} from '@modelcontextprotocol/client';
import { messageOf, UncertainError } from '../../../base/errors.js';
import type { Exchange } from '../exchange.js';
import { AS_SENT, type Fields, ignore, type Message, NO_TIMEOUT } from '../protocol.js';
import { inClientSpan } from '../spans.js';
import { needsSignIn, STREAM_CUT, scopeAdvice, statusOf, wasRejectedUnread } from './remote.js';
import { ServerBehindError } from './unread.js';
import type { Upstream } from './upstream.js';

const MAX_ROUNDS = 100;
const POLL_MS = 250;

export interface Relayed extends Message {
  /** For `tools/call`: the tool as its server lists it. */
  readonly tool?: Tool;
  /** Throws if the request may no longer be sent. It is asked again after each wait for the server. */
  readonly stillValid?: () => void;
}

/**
 * Sends one of the client's requests to a server, and handles every round of input that the server asks for.
 * The server's `requestState` never leaves the gateway. Throws the server's own `ProtocolError`, an `UncertainError`
 * if it may have acted without answering, and a plain error if it did not act.
 */
export async function relay(
  upstream: Upstream,
  request: Relayed,
  exchange: Exchange,
  signal = exchange.signal,
): Promise<Fields> {
  upstream.exchanges.push(exchange);
  try {
    let { params } = request;
    for (let round = 0; round < MAX_ROUNDS; round++) {
      const result = await sendOnce(upstream, { ...request, params }, exchange, signal);
      if (!isInputRequiredResult(result)) return result;
      const wanted = (result.inputRequests ?? {}) as Record<string, Message>;
      const inputResponses =
        Object.keys(wanted).length > 0
          ? await upstream.host.input.ask(upstream, wanted, exchange, signal)
          : await sleep(POLL_MS, undefined, { signal });
      params = { ...request.params, inputResponses, requestState: result.requestState };
    }
    throw new UncertainError(`The server \`${upstream.spec.name}\` had not finished after ${MAX_ROUNDS} rounds.`);
  } finally {
    upstream.exchanges.splice(upstream.exchanges.indexOf(exchange), 1);
    upstream.instance.noteUse();
  }
}

async function sendOnce(
  upstream: Upstream,
  request: Relayed,
  exchange: Exchange,
  signal: AbortSignal,
  mayResend = true,
): Promise<Fields> {
  const client = await upstream.connected();
  signal.throwIfAborted();
  request.stillValid?.();
  const level = client.getProtocolEra() === 'modern' && (exchange.logLevel ?? upstream.logLevel);
  const meta = level ? { ...exchange.meta, [LOG_LEVEL_META_KEY]: level } : exchange.meta;
  const options = { signal, timeout: NO_TIMEOUT, onprogress: exchange.progress, allowInputRequired: true };
  try {
    return await inClientSpan({ method: request.method, tool: request.tool?.name, meta }, (_meta) =>
      send(client, { ...request, params: _meta ? { ...request.params, _meta } : request.params }, options),
    );
  } catch (error) {
    if (error instanceof ProtocolError && error.code !== STREAM_CUT) throw error;
    const server = `The server \`${upstream.spec.name}\``;
    if (error instanceof ServerBehindError) throw new Error(`${server} was not sent the request: ${error.message}.`);
    const advice = scopeAdvice(upstream.spec, upstream.host.context.gate.home, error);
    if (advice) upstream.host.warn(`${server} ${advice}.`, exchange);
    if (!wasRejectedUnread(error)) throw new UncertainError(`${server} gave no usable answer: ${messageOf(error)}`);
    // A server that has restarted no longer knows the session. It refused the request unread, so it may be sent again.
    const forgotten = client.transport?.sessionId !== undefined && [400, 404].includes(statusOf(error) ?? 0);
    if (forgotten || needsSignIn(error) || !statusOf(error)) upstream.instance.drop(client, 'lost its connection');
    if (forgotten && mayResend) return sendOnce(upstream, request, exchange, signal, false);
    throw new Error(`${server} did not take the request: ${messageOf(error)}`);
  }
}

function send(client: Client, { method, params, tool }: Relayed, options: RequestOptions): Promise<Fields> {
  if (tool?.execution?.taskSupport === 'required') return runAsTask(client, params, options);
  if (tool && client.transport?.hasPerRequestStream && client.getProtocolEra() === 'modern') {
    // `callTool` rebuilds the `Mcp-Param-*` headers from the arguments that really go out.
    const toolDefinition = { ...tool, outputSchema: undefined };
    return client.callTool(params as CallToolRequestParams, { ...options, toolDefinition });
  }
  return client.request({ method: method as 'prompts/get', params }, options);
}

/** The gate must see a call's result, so it runs the task itself and gives the client an ordinary answer. */
async function runAsTask(client: Client, params: Fields | undefined, options: RequestOptions): Promise<Fields> {
  const { task } = await client.request({ method: 'tools/call', params: { ...params, task: {} } }, AS_SENT, options);
  const which = { taskId: (task as Fields).taskId };
  try {
    return await client.request({ method: 'tasks/result', params: which }, specTypeSchemas.CallToolResult, options);
  } finally {
    if (options.signal?.aborted) client.request({ method: 'tasks/cancel', params: which }, AS_SENT).catch(ignore);
  }
}
