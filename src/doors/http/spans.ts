import { context, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Outcome, Session } from '../../gate/session-api.js';
import type { HttpContext, Route } from './request/route.js';

const tracer = trace.getTracer('gatelatch');

/** Continues the caller's trace. Nothing is recorded until the operator loads an OpenTelemetry SDK. */
export function inRequestSpan(route: Route, http: HttpContext, answer: () => Promise<Response>): Promise<Response> {
  const parent = propagation.extract(context.active(), http.env.incoming.headers);
  const span = tracer.startSpan(route.name, { kind: SpanKind.SERVER }, parent);
  if (!span.isRecording()) return answer();
  return context.with(trace.setSpan(parent, span), async () => {
    const response = await answer();
    const { status } = response;
    span.setAttributes({
      'http.request.method': route.method,
      'http.route': route.path,
      'http.response.status_code': status,
    });
    if (status >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
    span.end();
    return response;
  });
}

/** A tool is named only once it was admitted: until then its name is the model's own text. */
function inToolSpan<T extends Outcome>(tool: string, call: () => Promise<T>): Promise<T> {
  const span = tracer.startSpan('execute_tool');
  if (!span.isRecording()) return call();
  return context.with(trace.setSpan(context.active(), span), async () => {
    try {
      const outcome = await call();
      const { status, callId, decision } = outcome;
      const isAdmitted = status !== 'denied' || !['admit', 'run'].includes(decision.reasons[0]?.layer ?? '');
      if (isAdmitted) span.updateName(`execute_tool ${tool}`).setAttribute('gen_ai.tool.name', tool);
      span.setAttributes({
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.call.id': callId,
        'gatelatch.status': status,
        'gatelatch.verdict': decision.verdict,
        'gatelatch.risk': decision.risk,
        'gatelatch.reasons': decision.reasons.map(({ code }) => code),
      });
      if (status === 'failed' || status === 'uncertain')
        span.setAttribute('error.type', status).setStatus({ code: SpanStatusCode.ERROR });
      return outcome;
    } finally {
      span.end();
    }
  });
}

/** The same session, with a span around each call. */
export const traced = (session: Session): Session => ({
  ...session,
  call: (proposal, options) => inToolSpan(proposal.tool, () => session.call(proposal, options)),
  before: (proposal, options) => inToolSpan(proposal.tool, () => session.before(proposal, options)),
});
