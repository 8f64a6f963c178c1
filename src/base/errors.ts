/** Misuse of the gate, or a fault in it. A refused call is an outcome, never one of these. */
export class GateError extends Error {
  override readonly name = 'GateError';

  /** @param code Stable, in snake_case, such as `policy_invalid`, `not_found` or `store_unavailable`. */
  constructor(
    readonly code: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** Thrown by a tool that cannot tell whether its write took effect. The call is held until it is settled. */
export class UncertainError extends Error {
  override readonly name = 'UncertainError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Thrown by a tool whose failure has content of its own. `result` is screened like any result, and the call is `failed`. */
export class ToolFailure extends Error {
  override readonly name = 'ToolFailure';

  constructor(
    message: string,
    readonly result: unknown,
  ) {
    super(message);
  }
}
