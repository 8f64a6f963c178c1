// Spans by OpenTelemetry's conventions for MCP. Nothing is recorded until the operator loads an SDK.
import { ProtocolError } from '@modelcontextprotocol/server';
import { context, propagation, ROOT_CONTEXT, type Span, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Fields } from './protocol.js';

const tracer = trace.getTracer('gatelatch');

interface Operation {
  readonly method: string;
  /** Only a tool that is served: any other name is the model's own text. */
  readonly tool: string | undefined;
  readonly meta: Fields | undefined;
  readonly requestId?: string | number;
  readonly sessionId?: string | undefined;
}

function start({ method, tool, requestId, sessionId }: Operation, options: object, parent = context.active()): Span {
  const attributes = {
    'mcp.method.name': method,
    'mcp.session.id': sessionId,
    'jsonrpc.request.id': requestId?.toString(),
    'gen_ai.operation.name': method === 'tools/call' ? 'execute_tool' : undefined,
    'gen_ai.tool.name': tool,
  };
  return tracer.startSpan(tool ? `${method} ${tool}` : method, { ...options, attributes }, parent);
}

async function ended(span: Span, work: () => Promise<Fields>): Promise<Fields> {
  const fail = (type: string): Span => span.setAttribute('error.type', type).setStatus({ code: SpanStatusCode.ERROR });
  try {
    const result = await work();
    if (result.isError) fail('tool_error');
    return result;
  } catch (error) {
    if (error instanceof ProtocolError)
      fail(String(error.code)).setAttribute('rpc.response.status_code', String(error.code));
    else fail('_OTHER');
    throw error;
  } finally {
    span.end();
  }
}

/** Answers a client's request. Its parent is the one in `_meta`, and the transport's span is then only linked. */
export function inServerSpan(operation: Operation, answer: () => Promise<Fields>): Promise<Fields> {
  const remote = propagation.extract(ROOT_CONTEXT, operation.meta ?? {});
  const isContinued = trace.getSpanContext(remote) !== undefined;
  const transport = trace.getSpanContext(context.active());
  const parent = isContinued ? remote : context.active();
  const links = isContinued && transport ? [{ context: transport }] : [];
  const span = start(operation, { kind: SpanKind.SERVER, links }, parent);
  return context.with(trace.setSpan(parent, span), () => ended(span, answer));
}

/** Sends a request to a server. `send` gets the `_meta` that names this span, or the client's own if none is recorded. */
export function inClientSpan(
  operation: Operation,
  send: (meta: Fields | undefined) => Promise<Fields>,
): Promise<Fields> {
  const span = start(operation, { kind: SpanKind.CLIENT });
  if (!span.isRecording()) return send(operation.meta);
  const meta = { ...operation.meta };
  propagation.inject(trace.setSpan(context.active(), span), meta);
  return ended(span, () => send(meta));
}
