import { resolve } from 'node:path';
import type { Command } from 'commander';
import { GateError } from '../../../base/errors.js';
import { visible } from '../../../base/visible.js';
import type { Gate } from '../../../gate/api.js';
import { type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, table, timeOf } from '../output.js';

interface UndoFlags extends StoreFlags {
  readonly session?: string;
  readonly force?: boolean;
  readonly keepEdited?: boolean;
  readonly only?: string[];
  readonly except?: string[];
  readonly unreported?: boolean;
}

const LISTED_PATHS = 5;
const NOTHING_TO_UNDO = `Nothing to undo.
Undo covers what a command changes in the workspace, the files that a \`kind: path\` argument names, and those that a local MCP file server changes.`;

const addPath = (path: string, earlier: string[] = []): string[] => [...earlier, resolve(path)];

async function list(gate: Gate, flags: UndoFlags): Promise<void> {
  if (flags.force || flags.keepEdited || flags.only || flags.except) {
    throw new GateError('invalid_input', 'name the call to undo, or give --session');
  }
  const calls = await gate.undoable({ tenant: flags.tenant, unreported: flags.unreported });
  const rows = calls.map(({ callId, at, session, tool, paths }) => {
    const files = paths.slice(0, LISTED_PATHS).join(', ') + (paths.length > LISTED_PATHS ? ', …' : '');
    return [callId, timeOf(at), session, tool, files];
  });
  print(flags, calls, () => table(['ID', 'TIME', 'SESSION', 'TOOL', 'FILES'], rows, NOTHING_TO_UNDO));
}

async function undo(gate: Gate, target: Parameters<Gate['undo']>[0], flags: UndoFlags): Promise<void> {
  const { force, keepEdited, only, except } = flags;
  const result = await gate.undo(target, { by: operator(flags), force, keepEdited, only, except });
  const lines = [
    ...result.restored.map((path) => `restored ${path}`),
    ...result.removed.map((path) => `removed  ${path}`),
    ...result.skipped.map((path) => `skipped  ${path}`),
    ...result.uncovered.map((path) => `NOT restored, as no checkpoint covered it: ${path}`),
    `To take this back: gatelatch undo ${result.callId}`,
  ];
  if (result.uncovered.length > 0) process.exitCode = 1;
  print(flags, result, () => lines.map(visible).join('\n'));
}

export function addUndoCommand(program: Command): void {
  storeCommand(program, 'undo [id]', 'restore what a call or a session changed; with neither, list what can be undone')
    .option('--session <id>', 'undo this whole session')
    .option('--keep-edited', 'leave files that were edited since, and restore the rest')
    .option('--force', 'also overwrite files that were edited since')
    .option('--only <path>', 'restore only this file or folder; may be repeated', addPath)
    .option('--except <path>', 'leave this file or folder as it is; may be repeated', addPath)
    .option('--unreported', 'list the calls that their host never reported: declined there, or killed')
    .action((id: string | undefined, flags: UndoFlags) =>
      withGate(flags, (gate) => {
        const target = id ?? (flags.session && { session: flags.session });
        return target ? undo(gate, target, flags) : list(gate, flags);
      }),
    );
}
