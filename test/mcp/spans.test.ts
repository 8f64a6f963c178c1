import { SpanKind, SpanStatusCode } from '@opentelemetry/api';
import { InMemorySpanExporter, SimpleSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { NodeTracerProvider } from '@opentelemetry/sdk-trace-node';
import { expect, test } from 'vitest';
import { jsonOf, machine } from './support.js';

const [TRACE, PARENT] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
const exporter = new InMemorySpanExporter();
new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] }).register();

test.each(['legacy', 'modern'])("a %s client's trace goes on through the gateway to the server", async (sdk) => {
  const user = machine();
  const endpoint = await user.http({ servers: { shop: user.workshop(sdk) } });
  const { client, call, names } = await endpoint.connect({ sdk });
  await names();
  exporter.reset();
  const result = await client.callTool({
    name: 'whoami',
    arguments: {},
    _meta: { traceparent: `00-${TRACE}-${PARENT}-01` },
  });
  await call('made_up');

  const spans = exporter.getFinishedSpans();
  const [served, sent] = [SpanKind.SERVER, SpanKind.CLIENT].map((kind) =>
    spans.find((span) => span.kind === kind && span.name === 'tools/call whoami'),
  );
  expect(served.parentSpanContext).toMatchObject({ traceId: TRACE, spanId: PARENT });
  expect(served.attributes).toMatchObject({
    'mcp.method.name': 'tools/call',
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': 'whoami',
    'jsonrpc.request.id': expect.any(String),
  });
  expect(sent.parentSpanContext.spanId).toBe(served.spanContext().spanId);
  expect(jsonOf(result).meta.traceparent).toBe(`00-${TRACE}-${sent.spanContext().spanId}-01`);

  const refused = spans.find(({ name }) => name === 'tools/call');
  expect([refused.status.code, refused.attributes['error.type']]).toEqual([SpanStatusCode.ERROR, 'tool_error']);
  expect(JSON.stringify(refused.attributes)).not.toContain('made_up');
});
