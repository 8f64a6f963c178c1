import { GateError, messageOf } from '../base/errors.js';

export function unavailable(location: string, cause: unknown): GateError {
  if (cause instanceof GateError) return cause;
  const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
  return new GateError('store_unavailable', `the store \`${location}\` is unavailable: ${reason}`, { cause });
}

export const noStore = (location: string): GateError => new GateError('no_store', `there is no store \`${location}\``);

export const tooNew = (location: string, found: number, known: number): GateError =>
  new GateError(
    'store_too_new',
    `the store \`${location}\` has schema version ${found}, and this gatelatch knows up to ${known}: upgrade gatelatch`,
  );
