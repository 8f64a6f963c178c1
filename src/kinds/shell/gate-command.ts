import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { type Arg, baseName, HOLE } from './arg.js';
import type { Shell } from './types.js';

const NAME = /^(npm:)?gatelatch(@.*|\.(cmd|exe|c?js))?$/i;
const ENTRY_FILE = /\/(dist\/(cli|hook|gatelatch)[\w.-]*|src\/cli\/(bin|main)\.ts)$/;
/** `approvals` without `--json` takes decisions from a terminal. */
const READ_ONLY =
  /^(help|--version|-V|check|doctor|sessions|uncertain|grants|audit (list|verify|export|key)|policy (lint|test|replay)|pins list|hook status|approvals --json)( |$)|^(undo|halt|pins)( --json)?$|^([a-z][a-z-]* ){0,2}(--help|-h)$|^$/;
/** What makes the word before it the gate's command, among the arguments of a launcher that is not known. */
const VERB =
  /^(approve|approvals|reject|revoke|token|undo|settle|extend|halt|resume|pins|audit|policy|hook|init|serve|mcp|migrate|sign-in)$/;

export const isGateName = (text: string): boolean => NAME.test(baseName(text));

/** Whether a script is the entry of this package, wherever it is installed and whatever links to it. */
export function isGateScript(script: Arg, shell: Shell): boolean {
  if (isGateName(script.text) || /gatelatch[^/]*\/dist\//i.test(script.text)) return true;
  const [folder] = shell.scope.state.folders;
  const real = script.unknown ? undefined : shell.path.readOperand(script.text, 'run', folder).normalised;
  if (!real || !ENTRY_FILE.test(real)) return false;
  try {
    const root = real.includes('/src/cli/') ? dirname(dirname(dirname(real))) : dirname(dirname(real));
    return JSON.parse(readFileSync(`${root}/package.json`, 'utf8')).name === 'gatelatch';
  } catch {
    return false;
  }
}

export function refuseGateCommand({ findings }: Shell): void {
  const message =
    'Only a person may run a gatelatch command that decides, changes or stops something. Those that only show, ' +
    'such as `gatelatch check`, `audit list` and `approvals --json`, are accepted.';
  findings.include({ effect: 'write', objections: [{ risk: 'critical', code: 'gate_command', message }] });
}

/** A run of the gate's own command line, with these arguments. */
export function useGate(args: readonly Arg[], shell: Shell): void {
  const words = args.map(({ text }) => text.replaceAll(' ', HOLE)).filter((text) => text !== '--');
  if (!READ_ONLY.test(words.join(' '))) refuseGateCommand(shell);
  // A policy that is loaded may start its servers, and an export may name a file.
  else if (/^(check|doctor|policy)$/.test(words[0] ?? '') || words.some((word) => /^(-o|--out)/.test(word))) {
    shell.findings.raise('write', 'gatelatch');
  }
}

/** Looks for the gate's command among the arguments of a program that may launch them. */
export function findGateCommand(args: readonly Arg[], shell: Shell): void {
  if (!args.some(({ text }) => /gatelatch|\bcli\.js/i.test(text))) return;
  for (const { text } of args) shell.budget.spend(text.length >> 6);
  const words = args.flatMap(({ text }) => text.split(/[\s;&|"'`()=,[\]]+/)).map((text) => ({ text }));
  for (const [index, word] of words.entries()) {
    const verb = words[index + 1]?.text ?? '';
    if (!VERB.test(verb)) continue;
    shell.budget.spend(2);
    if (isGateScript(word, shell)) useGate(words.slice(index + 1, index + 5), shell);
  }
}
