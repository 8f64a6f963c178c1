/** Apart from the hosts' code, which the command must not load to tell that it was started as a hook. */
export const HOST_NAMES = ['claude-code', 'codex', 'gemini', 'opencode', 'cursor'] as const;
export type HostName = (typeof HOST_NAMES)[number];
