import { GateError } from '../../base/errors.js';

const STATUSES: Readonly<Record<string, number>> = {
  invalid_input: 400,
  policy_invalid: 400,
  not_judged: 403,
  session_forbidden: 403,
  unknown_agent: 403,
  not_found: 404,
  superseded: 409,
  budget_exceeded: 429,
  upstream_failed: 502,
  closed: 503,
  store_unavailable: 503,
};

/** An error in the form that both makers' SDKs read. One that is not the gate's own reveals no details. */
export function errorReply(error: unknown): { readonly status: number; readonly body: string } {
  const { code, message } =
    error instanceof GateError ? error : { code: 'internal_error', message: "the gate's log has the cause" };
  const body = { type: 'error', error: { type: code, code, message: `gatelatch: ${message}` } };
  return { status: STATUSES[code] ?? 500, body: JSON.stringify(body) };
}

export const notJudged = (what: string): GateError =>
  new GateError('not_judged', `${what} is refused, because it could carry a tool call that the gate cannot judge`);

export const upstreamFailed = (cause: string): GateError => new GateError('upstream_failed', `the upstream ${cause}`);
