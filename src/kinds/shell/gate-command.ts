import { readFileSync } from 'node:fs';
import { type Arg, baseName, HOLE } from './arg.js';
import { useFile } from './files.js';
import { isFolder } from './paths.js';
import type { Shell } from './types.js';

const NAME = /^(npm:)?gatelatch([@#].*|\.(cmd|exe|c?js|git))?$/i;
const ENTRY_FILE = /\/(dist\/(cli|hook|gatelatch)[\w.-]*|src\/doors\/cli\/(bin|main)\.ts)$/;
/** `approvals` without `--json` takes decisions from a terminal. */
const READ_ONLY =
  /^(help|--version|-V|check|doctor|sessions|uncertain|grants|audit (list|verify|export|key)|policy (lint|test|replay)|(pins|keys) list|hook status|approvals --json)( |$)|^(undo|halt|pins)( --json)?$|^((audit|policy|pins|hook) )?([a-z][a-z-]* )?(--help|-h)$|^$/;
/** What makes the word before it the gate's command, among the arguments of a launcher that is not known. */
const VERB =
  /^(approve|allow|store|keys|approvals|reject|revoke|token|undo|settle|extend|halt|resume|pins|audit|policy|hook|init|serve|mcp|migrate|sign-in)$/;

export const isGateName = (text: string): boolean => NAME.test(baseName(text));

function isGatePackage(folder: string): boolean {
  try {
    return JSON.parse(readFileSync(`${folder}/package.json`, 'utf8')).name === 'gatelatch';
  } catch {
    return false;
  }
}

const realOf = ({ text, unknown }: Arg, { scope, path }: Shell): string =>
  (!unknown && path.readOperand(text, 'run', scope.state.folders[0]).normalised) || '';

/** Whether a file is the entry of this package, wherever it is installed and whatever links to it. */
export function isGateEntry(file: Arg, shell: Shell): boolean {
  const real = realOf(file, shell);
  return ENTRY_FILE.test(real) && isGatePackage(real.replace(ENTRY_FILE, ''));
}

/** Whether running this would start the gate's command: by its name, its entry or its package's folder. */
export function isGateScript(script: Arg, shell: Shell): boolean {
  if (isGateName(script.text) || /gatelatch[^/]*\/dist\//i.test(script.text)) return true;
  return isFolder(script, shell) ? isGatePackage(realOf(script, shell)) : isGateEntry(script, shell);
}

export function refuseGateCommand({ findings }: Shell): void {
  const message =
    'Only a person may run a gatelatch command that decides, changes or stops something. Those that only show, ' +
    'such as `gatelatch check`, `audit list` and `approvals --json`, are accepted.';
  findings.include({ effect: 'write', objections: [{ risk: 'critical', code: 'gate_command', message }] });
}

/** A run of the gate's own command line, with these arguments. */
export function useGate(given: readonly Arg[], shell: Shell): void {
  const args = given[0]?.text === '--' ? given.slice(1) : given;
  const words = args.map(({ text }) => text.replaceAll(' ', HOLE));
  if (!READ_ONLY.test(words.join(' '))) refuseGateCommand(shell);
  // A policy that is loaded may start its servers.
  else if (/^(check|doctor|policy)$/.test(words[0] ?? '')) shell.findings.raise('write', 'gatelatch');
  for (const [index, arg] of args.entries()) {
    const attached = /^(?:-o|--out\w*=?)(.*)/s.exec(arg.text)?.[1];
    const file = attached === '' ? args[index + 1] : attached && { ...arg, text: attached };
    if (file) useFile(file, 'write', shell);
  }
}

/** Looks for the gate's command among the arguments of a program that may launch them. */
export function findGateCommand(args: readonly Arg[], shell: Shell): void {
  if (!args.some(({ text }) => /gatelatch|\bcli\.js/i.test(text))) return;
  for (const { text } of args) shell.budget.spend(text.length >> 6);
  const words = args
    .flatMap(({ text }) => text.split(/[\s;&|"'`()=,[\]{}!]+/))
    .filter((text) => text !== '' && text !== '--')
    .map((text) => ({ text }));
  for (const [index, word] of words.entries()) {
    const verb = words[index + 1]?.text ?? '';
    if (!VERB.test(verb)) continue;
    shell.budget.spend(2);
    if (isGateName(word.text) || (!isFolder(word, shell) && isGateScript(word, shell)))
      useGate(words.slice(index + 1, index + 5), shell);
  }
}
