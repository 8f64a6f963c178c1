// Ending processes by a name that many share also ends the user's editor, other projects' servers and the agent itself.
import { type Arg, baseName } from './arg.js';

const SHARED_NAME =
  /^(node(js|_modules)?|bun|deno|npm|npx|pnpm|yarn|tsx|python[\d.]*w?|py|ruby|java|php(-fpm)?[\d.]*|perl|dotnet|beam(\.smp)?|electron|(ba|z|fi)?sh|pwsh|powershell|cmd|tmux|screen|sshd?|x?code|idea|cursor|claude|codex|(google )?chrom(e|ium)|firefox|safari|terminal|iterm2?|docker(d| desktop)?|postgres|mysqld|mongod)$/i;
const LISTS = /^(ps|pgrep|pidof|tasklist|jps)$/;
const FILTERS = /^(e?grep|fgrep|rg|g?awk)$/;

/** Whether a pattern for processes, such as `node`, `[n]ode` or `python|ruby`, matches a whole runtime. */
export const isSharedName = (pattern: string): boolean =>
  pattern
    .split(/\\?\|/)
    .some((name) =>
      SHARED_NAME.test(baseName(name.replace(/( -[a-z]{1,20}){1,3} ?$|\.\*|\.exe|\\b|[[\]()^$*]/g, '').trim())),
    );

/** Whether a program's output names the processes of a whole runtime, or all processes. */
export function listsManyProcesses([first, ...args]: readonly Arg[], input: Arg | undefined): boolean {
  const name = baseName(first?.text ?? '');
  const texts = args.map(({ text }) => text);
  const has = (flag: RegExp): boolean => texts.some((text) => flag.test(text));
  if (name === 'lsof') {
    // Only a port, a file or a program's own name narrows the list.
    const isWide = (text: string): boolean =>
      /^(-[a-zA-Z]+[46]?|-s.*|(tcp|udp)(:[a-z]+)?)$/i.test(text) || isSharedName(text);
    return texts.every(isWide) || texts.some((text, at) => /^-\w*c$/.test(texts[at - 1] ?? '') && isSharedName(text));
  }
  if (LISTS.test(name)) return !has(/^(-p|-P|--p?pid|--parent)$/) && (name.endsWith('ps') || texts.some(isSharedName));
  if (input?.holds !== 'processes') return false;
  if (!FILTERS.test(name) || has(/^-\w*v/)) return true;
  const patterns = name.endsWith('awk')
    ? texts.flatMap((text) => /(?<!!)\/([^/]+)\//.exec(text)?.[1] ?? [])
    : texts.filter((text) => !text.startsWith('-'));
  return patterns.length === 0 || patterns.some(isSharedName);
}
