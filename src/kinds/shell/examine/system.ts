import { STAMP } from '../arg.js';
import { refuseGateCommand } from '../gate-command.js';
import { isSharedName } from '../processes.js';
import type { Call } from '../types.js';

/** Stopping the gate's process is refused, as its own commands are. */
function guardGateProcess({ operands, shell }: Call): void {
  if (operands.some(({ text }) => /gatelatch/i.test(text))) refuseGateCommand(shell);
}

export function stopService(call: Call): void {
  guardGateProcess(call);
  if (call.name === 'pm2 kill' || call.operands.some(({ text }) => text === 'all')) call.raise('destructive');
}

export function findProcesses({ operands, shell }: Call): void {
  shell.findings.seeksGate ||= operands.some(({ text }) => /gatelatch/i.test(text));
}

export function kill(call: Call): void {
  const words = call.args.map(({ text }) => text);
  if (/^-[lL0]$/.test(words[0] ?? '')) return;
  call.raise(call.args.some(({ holds }) => holds === 'processes') ? 'destructive' : 'write');
  if (call.shell.findings.seeksGate && call.args.some((arg) => arg.unknown)) refuseGateCommand(call.shell);
  const signalWords = /^-[sn]$/.test(words[0] ?? '') ? 2 : Number(words.length > 1 && words[0]?.startsWith('-'));
  if (words.slice(signalWords).includes('0')) call.raise('destructive');
  if (words.slice(signalWords).some((word) => word === '-1' || word === '1')) call.raise('critical');
}

/** `pkill` and `killall` end everything when they are given no name, or one that every name matches. */
export function killByName(call: Call): void {
  guardGateProcess(call);
  if (!call.has('-P -0 -parent') && call.operands.some(({ text }) => isSharedName(text))) call.raise('destructive');
  const matchesAll = call.operands.some(({ text }) => /^[.*+^$]*$/.test(text));
  const byOwnerAlone = call.operands.length === 0 && call.has('-u -U --user --uid --euid -G');
  if (matchesAll || byOwnerAlone || call.surely('--inverse')) call.raise('critical');
}

/** Ending each session of a list ends the user's own. */
export function endsEach({ args, raise }: Call): void {
  if (args.some(({ bulk }) => bulk)) raise('destructive');
}

/** Formatting an image file loses that file. Formatting a device loses a disk. */
export function format({ operands, raise, use }: Call): void {
  if (operands.some(({ text, unknown }) => unknown || text.startsWith('/dev/'))) raise('critical');
  else use(operands.at(-1), 'write');
}

export function crontab(call: Call): void {
  if (call.surely('-l')) return;
  call.use(call.operands, 'read');
  call.use({ text: 'crontab' }, 'write');
}

export function date({ operands, flags, raise, print }: Call): void {
  const isStamp = /^\+(%[YymdHMSsNFT][-_T]?)+Z?$/.test(operands[0]?.text ?? '');
  if (isStamp && flags.every(({ name }) => name === '-u')) print(STAMP);
  if (operands.some(({ text }) => /^\d/.test(text))) raise('write');
}

export function sysctl({ operands, raise }: Call): void {
  if (operands.some(({ text, unknown }) => unknown || text.includes('='))) raise('write');
}

/** `service NAME status` */
export function service(call: Call): void {
  if (call.operands[1]?.text === 'status' || (call.operands.length === 0 && call.surely('--status-all'))) return;
  call.raise('write');
  guardGateProcess(call);
}
