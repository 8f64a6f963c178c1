import type { PolicyDocument } from '../../policy/schema/index.js';
import type { PathKind } from '../path/index.js';
import type { SqlKind } from '../sql/index.js';
import type { Reading, Surroundings } from '../types.js';
import type { UrlKind } from '../url/index.js';

export interface ShellKind {
  read(command: string, options: { cwd?: string; redacted: boolean }): Reading | Promise<Reading>;
}

export function createShellKind(
  _settings: PolicyDocument['shell'],
  _others: { path: PathKind; url: UrlKind; sql: SqlKind; around: Surroundings },
): ShellKind {
  return {
    read: () => ({
      effect: 'write',
      objections: [{ code: 'shell_not_understood', risk: 'high', message: 'The command is not understood.' }],
    }),
  };
}
