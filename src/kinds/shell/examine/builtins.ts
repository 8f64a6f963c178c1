import { type Arg, COMPUTED, HOLE, INHERITED, joined, PLAIN, withText } from '../arg.js';
import { findGateCommand } from '../gate-command.js';
import { enter } from '../roles.js';
import { printsVariables, showsSecret } from '../secrets.js';
import type { Call } from '../types.js';
import { checkSubscript } from '../words.js';

export function cd({ operands: [target], shell }: Call): void {
  const { scope } = shell;
  const from = scope.get('PWD') ?? [PLAIN];
  enter(!target || target.text === '-' ? (scope.get(target ? 'OLDPWD' : 'HOME')?.[0] ?? INHERITED) : target, shell);
  scope.set('OLDPWD', from);
}

export function pushd(call: Call): void {
  const { scope } = call.shell;
  const [target] = call.operands;
  scope.set('DIRSTACK', [...(scope.get('PWD') ?? []), ...(scope.get('DIRSTACK') ?? []).slice(0, 100)]);
  enter(!target || call.flags.length > 0 || target.text.startsWith('+') ? INHERITED : target, call.shell);
}

export function popd({ shell, args }: Call): void {
  const [top = INHERITED, ...rest] = shell.scope.get('DIRSTACK') ?? [];
  shell.scope.set('DIRSTACK', rest);
  enter(args.length > 0 ? INHERITED : top, shell);
}

export function echo({ name, args, print, shell }: Call): void {
  if (args.some(({ holds }) => holds === 'secret')) showsSecret(name, shell);
  const start = args.findIndex(({ text }) => !/^-[neE]+$/.test(text));
  const output = joined(start < 0 ? [] : args.slice(start));
  // Shells differ on whether `echo` reads escapes.
  print(output.text.includes('\\') ? COMPUTED : output);
}

export function printf(call: Call): void {
  const [format, ...values] = call.operands;
  if (call.args.some(({ holds }) => holds === 'secret')) showsSecret(call.name, call.shell);
  const pieces = format?.text.replaceAll('\\n', '\n').split('%s') ?? [];
  const isSimple = format && !format.unknown && !/[%\\]/.test(pieces.join('')) && pieces.length === values.length + 1;
  const parts = pieces.flatMap((text, index) => [{ text }, ...values.slice(index, index + 1)]);
  const output = isSimple ? joined(parts, '') : COMPUTED;
  for (const name of call.valuesOf('-v')) setByName(name, output, call);
  call.print(output);
}

function setByName(name: Arg, value: Arg, { shell, raise }: Call, exported = false): void {
  checkSubscript(name, shell);
  if (name.unknown) raise('write');
  else shell.assign(name.text.replace(/[[+].*/s, ''), [value], exported);
}

export function read(call: Call): void {
  const { input, operands } = call;
  const line = input?.among && operands.length < 2 ? input : { ...COMPUTED, holds: input?.holds };
  const names = [...operands, ...call.valuesOf('-a')];
  for (const name of names.length > 0 ? names : [{ text: 'REPLY' }, { text: 'MAPFILE' }]) setByName(name, line, call);
}

/** Sets each `NAME=value` at the start of `args`, and gives what follows them. */
export function assignLeading(args: readonly Arg[], call: Call, exported = true): readonly Arg[] {
  for (const [index, arg] of args.entries()) {
    const equals = arg.text.indexOf('=');
    if (equals < 1) return args.slice(index);
    setByName(withText(arg, arg.text.slice(0, equals)), withText(arg, arg.text.slice(equals + 1)), call, exported);
  }
  return [];
}

/** Plain assignments are followed by the walk. These are the quoted and computed ones, and bare names. */
export function declare(call: Call): void {
  const exported = call.name === 'export' || call.has('-x');
  if (call.has('-p')) printsVariables(call, call.operands);
  // A reference or an integer makes a later assignment do more than it shows.
  if (call.name !== 'export' && call.has('-n -i')) call.raise('write');
  for (const operand of call.operands) {
    if (assignLeading([operand], call, exported).length === 0) continue;
    if (operand.unknown) call.raise('write');
    else if (exported) call.shell.assign(operand.text, call.shell.scope.get(operand.text) ?? [INHERITED], true);
    else if (!call.has('-p -f -F')) setByName(operand, COMPUTED, call);
  }
}

export function unset(call: Call): void {
  for (const name of call.operands) {
    call.shell.scope.setFunction(name.text, false);
    if (!call.has('-f')) setByName(name, { text: '' }, call);
  }
}

export function set(call: Call): void {
  const { operands, beforeDashes, args, shell } = call;
  if (args.length === 0) printsVariables(call);
  const isOption = args[0]?.text.startsWith('+') && beforeDashes === undefined;
  if (!isOption && (operands.length > 0 || beforeDashes !== undefined)) shell.scope.set('@', operands);
}

export function shift({ operands: [count = { text: '1' }], shell: { scope } }: Call): void {
  const given = scope.get('@');
  if (!given || given.some((arg) => arg.unknown && arg.bulk)) return;
  scope.set('@', count.unknown ? [{ ...COMPUTED, bulk: true }] : given.slice(Number(count.text)));
}

export function shopt({ operands, shell }: Call): void {
  if (operands.some(({ text }) => text === 'dotglob' || text.includes(HOLE))) shell.scope.set('GLOBIGNORE', [PLAIN]);
}

export function test({ args, shell }: Call): void {
  for (const [index, arg] of args.entries()) if (args[index - 1]?.text === '-v') checkSubscript(arg, shell);
}

export function alias(call: Call): void {
  for (const arg of call.operands) {
    const equals = arg.text.indexOf('=');
    if (equals < 1) continue;
    call.use(withText(arg, arg.text.slice(equals + 1)), 'script');
    // Any words may follow an alias when it is used.
    findGateCommand([arg, { text: 'approve' }], call.shell);
  }
}

export function trap({ operands: [action, signal], shell }: Call): void {
  if (action && signal && action.text !== '-') shell.scope.inSubshell(() => shell.script(action));
}

/** Where a program is. Only the end of that path is known. */
export function which({ operands, print }: Call): void {
  if (operands.length === 1) print({ text: `${HOLE}/${operands[0]?.text}`, unknown: operands[0]?.unknown ?? 'plain' });
}

export function command(call: Call): void {
  if (call.has('-v -V')) which(call);
  else call.print(call.shell.run(call.operands, call.input));
}

export function evaluate({ args, shell, input, print }: Call): void {
  print(shell.script(joined(args[0]?.text === '--' ? args.slice(1) : args), input));
}
