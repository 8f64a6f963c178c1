import type { ShellSettings } from '../../policy/schema/shell.js';
import type { SqlKind } from '../sql/index.js';
import type { Reading } from '../types.js';
import { HOLE } from './arg.js';
import { MAX_COMMAND_LENGTH, PastLimit } from './budget.js';
import type { Rules } from './types.js';
import { Walk } from './walk.js';

export type ShellKind = ReturnType<typeof createShellKind>;

type Dependencies = Omit<Rules, 'settings'> & { readonly sql: SqlKind };

export function createShellKind(settings: ShellSettings | undefined, { sql, ...others }: Dependencies) {
  const rules = { settings: settings ?? {}, ...others };

  return {
    /** What a command would do if it ran in `cwd`. `redacted` says that the gate will redact its output. */
    async read(command: string, { cwd, redacted }: { cwd?: string; redacted: boolean }): Promise<Reading> {
      const walk = new Walk(rules, cwd ?? others.gatePaths.workspace[0] ?? process.cwd(), redacted);
      try {
        if (command.length > MAX_COMMAND_LENGTH) throw new PastLimit(`is longer than ${MAX_COMMAND_LENGTH} characters`);
        // A shell drops a NUL from its input, and the mark of an unknown part must not be forged.
        walk.start(command.replaceAll('\0', '').replaceAll(HOLE, '\uFFFD'));
      } catch (error) {
        // The parser recurses on some constructs, and may run out of stack before the walk counts their depth.
        if (!(error instanceof PastLimit || error instanceof RangeError)) throw error;
        const problem = error instanceof PastLimit ? error.message : 'nests too deeply';
        const message = `The command ${problem}. Split it, or put it in a script.`;
        walk.findings.include({
          effect: 'destructive',
          objections: [{ risk: 'critical', code: 'shell_too_large', message }],
        });
      }
      for (const { text, dialect, isGuess } of walk.findings.queries) {
        const reading = await sql.read(text, dialect);
        if (!isGuess) walk.findings.include(reading);
        else if (reading.effect === 'destructive') walk.findings.raise('destructive', 'SQL');
      }
      return walk.findings.reading();
    },
  };
}
