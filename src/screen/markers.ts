// What screening leaves where it took something out. A marker has no quote, space or backslash,
// so it reads the same in JSON, YAML and a shell command.
// It is known too with its brackets escaped for a pattern, or encoded for a URL.
const MARKER = /(?:\[|%5B)gatelatch(?::|%3A)(?:REDACTED|CUT)(?::|%3A)[a-z\d-]{1,48}(?:\\?\]|%5D)/;

export const redactionMarker = (kind: string): string => `[gatelatch:REDACTED:${kind}]`;

/** `what` is in kebab-case, such as `12-more-items`. */
export const cutMarker = (what: string): string => `[gatelatch:CUT:${what}]`;

export const holdsMarker = (text: string): boolean => MARKER.test(text);

/** Whether any part of a value from `forLog` was redacted or cut, so that it is not what the call carried. */
export const wasAltered = (logged: unknown): boolean => holdsMarker(JSON.stringify(logged) ?? '');
