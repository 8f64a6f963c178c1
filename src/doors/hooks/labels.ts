// The coding preset's labels, by what a tool does. Each host's file says which of its tools does what.
import { isRecord } from '../../base/json.js';
import { isPathName } from '../../labels/arguments.js';
import { isRead } from '../../labels/effect.js';
import { TRUSTED_HOSTS } from '../../policy/coding-preset.js';
import type { ArgumentLabels, ToolLabels } from '../../policy/schema/tool.js';

type Arguments = Record<string, ArgumentLabels>;

const COMMAND_NAME = /^(shell_?)?(command|cmd)(_?line)?$/i;

// The browser servers of Playwright, Chrome DevTools and Puppeteer. A page on another machine asks before it opens, so
// using the open page need not. Running a script in it or uploading a file is judged as any other write.
const OPENS_PAGE = /^((browser|puppeteer|playwright)_navigate|browser_tabs|(navigate|new)_page)$/;
const USES_PAGE = new RegExp(
  '^(browser|puppeteer|playwright)_(click|type|fill(_form)?|hover|drag|select(_option)?|press_key|snapshot|(take_)?screenshot|' +
    'wait_for|resize|close|navigate_(back|forward)|console_(messages|logs)|network_requests|handle_dialog)$|' +
    '^(take_(snapshot|screenshot)|(select|close|resize)_page|wait_for)$',
);
const THIS_MACHINE = ['localhost', '127.0.0.1', '[::1]', '0.0.0.0'];
/** Context7. */
const LOOKS_UP_DOCS = /^query[-_]docs$/;

const text: ArgumentLabels = { kind: 'text' };
export const url: ArgumentLabels = { kind: 'url', trusted: TRUSTED_HOSTS };
export const path = (access: ArgumentLabels['access']): ArgumentLabels => ({ kind: 'path', access });
const command: ArgumentLabels = { kind: 'shell', trusted: TRUSTED_HOSTS };

export const reads = (args: Arguments = {}): ToolLabels => ({ effect: 'read', args: { '*': text, ...args } });
export const edits = (args: Arguments): ToolLabels => ({ ...reads(args), effect: 'write', risk: 'medium' });
export const fetches = (args: Arguments): ToolLabels => ({ ...reads(args), external: true });
export const searches: ToolLabels = fetches({ query: { ...text, trusted: TRUSTED_HOSTS } });
export const runs = (args: Arguments = {}): ToolLabels => ({
  risk: { read: 'low', write: 'medium' },
  args: { '*': text, command, ...args },
});
/** The gate cannot parse PowerShell. */
export const runsUnparsed: ToolLabels = { effect: 'write', risk: 'high', args: { '*': text } };

/** The arguments of a call that are plainly a command or a path. */
function plainArguments(args: unknown, access: ArgumentLabels['access']): Arguments {
  const labelled = Object.entries(isRecord(args) ? args : {}).flatMap(([name, value]): [string, ArgumentLabels][] => {
    if (![value].flat().every((item) => typeof item === 'string')) return [];
    if (COMMAND_NAME.test(name) && typeof value === 'string') return [[name, command]];
    return isPathName(name) ? [[name, path(access)]] : [];
  });
  return Object.fromEntries(labelled);
}

/** An MCP server's tool, of which the hook learns only the name: here without the server's prefix. */
export function labelsOfMcpTool(name: string): ToolLabels {
  if (OPENS_PAGE.test(name)) return fetches({ url: { kind: 'url', trusted: THIS_MACHINE } });
  if (USES_PAGE.test(name)) return { effect: 'write', risk: 'low', external: false };
  if (LOOKS_UP_DOCS.test(name)) return fetches({});
  return isRead({ name })
    ? { effect: 'read', external: true, args: { url: { trusted: TRUSTED_HOSTS } } }
    : { effect: 'write', risk: 'medium', external: true };
}

/** A host's own tool that its file does not list. */
export function labelsOfUnknownTool(name: string, given: unknown): ToolLabels {
  const effect = isRead({ name }) ? 'read' : 'write';
  const args = plainArguments(given, effect);
  if (Object.values(args).includes(command)) return { risk: { read: 'low', write: 'medium' }, args };
  return { effect, risk: effect === 'read' ? 'low' : 'medium', external: true, args };
}
