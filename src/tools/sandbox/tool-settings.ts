// Git and npm must go on working although their users' settings are hidden.
import { basename } from 'node:path';
import { readText } from '../files/read.js';
import { runProgram } from './program.js';

const SETTINGS_BYTES = 16_384;
const GIT_MILLISECONDS = 10_000;
const PLAIN_NPM_LINE =
  /^\s*(?:(?:@[\w-]+:)?[a-z][a-z-]*(?:\[\])?\s*=\s*(?:[\w.*^~"' /-]{0,40}|https?:\/\/[\w.:-]+\/?))?\s*$/;
const CREDENTIAL = /auth|token|pass|key|cert|otp|secret/i;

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

/** Many projects commit an `.npmrc` of plain options. Hiding it would change how npm works, and stop `git diff`. */
export async function isPlainNpmrc(path: string): Promise<boolean> {
  if (basename(path) !== '.npmrc') return false;
  const text = await readText(path, SETTINGS_BYTES).catch(() => undefined);
  if (text === undefined || CREDENTIAL.test(text)) return false;
  return text
    .split('\n')
    .every((line) => /^\s*[#;][^=@]*$/.test(line) || (line.length < 200 && PLAIN_NPM_LINE.test(line)));
}
