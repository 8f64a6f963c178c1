/** The reasons that model APIs give for a reply that the model itself brought to an end. */
const FINISHED = new Set(
  'stop tool_calls tool_call function_call eos tool_use end_turn pause_turn completed'.split(' '),
);

/** By a reply's `finish_reason`, `stop_reason` or `status`. `null` is a stream that never gave one. */
export const isCutOff = (reason: unknown): boolean =>
  reason !== undefined && !FINISHED.has(String(reason).toLowerCase());
