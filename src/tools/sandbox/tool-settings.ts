// Git must go on working although its user's settings are hidden.
import { runProgram } from './program.js';

const SETTINGS_BYTES = 16_384;
const GIT_MILLISECONDS = 10_000;

/** A `.gitconfig` with the user's name and address alone: the real one may hold tokens. */
export async function gitIdentity(git: string, userHome: string): Promise<string> {
  const { stdout } = await runProgram({
    argv: [git, 'config', '--global', '--includes', '--get-regexp', '^user\\.(name|email)$'],
    env: { HOME: userHome },
    cwd: '/',
    maxOutputBytes: SETTINGS_BYTES,
    signal: AbortSignal.timeout(GIT_MILLISECONDS),
  });
  return stdout.replace(/^user\.(\w+) (.*)$/gm, (_, key, value) => `[user]\n${key} = ${JSON.stringify(value)}`);
}

/** Ignore rules for hidden files, on which `git add -A` would fail. */
export function gitIgnoring(hidden: readonly string[], roots: readonly string[]): string {
  const below = (root: string) => hidden.filter((path) => path.startsWith(`${root}/`) && !path.includes('\n'));
  const names = roots.flatMap((root) => below(root).map((path) => path.slice(root.length)));
  return names.map((name) => `${name.replace(/[\\*?[ ]/g, '\\$&')}\n`).join('');
}
