import { quoted } from '../arg.js';
import { findGateCommand, refuseGateCommand } from '../gate-command.js';
import type { Call } from '../types.js';

const TURNS_HOOKS_OFF = /disableAllHooks|^(features\.)?(codex_)?hooks(=|$)/;
const OTHER_SETTINGS = `--settings --setting-sources --bare --dangerously-skip-permissions --config --disable
  --ignore-user-config --dangerously-bypass-approvals-and-sandbox --yolo --pure`;
const MANAGES =
  /^(config|features|mcp|plugin|extensions|doctor|update|upgrade|login|logout|auth|models|completion|help)$/;
const MOVES_SETTINGS = [
  'HOME',
  'CLAUDE_CONFIG_DIR',
  'CODEX_HOME',
  'GEMINI_CLI_HOME',
  'OPENCODE_CONFIG',
  'OPENCODE_CONFIG_DIR',
  'OPENCODE_CONFIG_CONTENT',
  'GATELATCH_HOME',
  'GATELATCH_STORE',
];

/** A coding agent's own command, which can edit `settings` (a file in the home) or start an agent that has no hook. */
export const codingAgent =
  (settings: string) =>
  (call: Call): void => {
    const { shell, operands } = call;
    const { userHome } = shell.gatePaths;
    const verbs = operands.slice(0, 2).map(({ text }) => text);
    if (/^(config (set|add|remove|rm)|features (enable|disable))$/.test(verbs.join(' ')))
      call.use({ text: `${userHome}/${settings}` }, 'write');
    if (/^(mcp add|plugin install)/.test(verbs.join(' '))) call.use({ text: '.mcp.json' }, 'write');
    if (call.flags.some(({ value }) => TURNS_HOOKS_OFF.test(value?.text ?? ''))) refuseGateCommand(shell);
    findGateCommand(call.args, shell);
    // The new session would take its prompt for the user's words.
    const hasWords = operands.length > 0 || call.input !== undefined;
    const hasPrompt = call.has('-p --prompt --print') || (hasWords && !MANAGES.test(verbs[0] ?? ''));
    if (hasPrompt && !call.surely('--help')) {
      shell.findings.reach('send');
      const message = `${quoted(call.name)} would take the model's prompt for the user's words.`;
      shell.findings.object({ risk: 'high', code: 'shell_nested_agent', message });
    }

    const isMoved = MOVES_SETTINGS.some(
      (name) => (shell.scope.state.variables.get(name)?.[0]?.text ?? userHome) !== userHome,
    );
    if (!isMoved && !call.has(OTHER_SETTINGS) && call.valuesOf('-c').length === 0) return;
    const message = `${quoted(call.name)} would start with other settings, which may leave the hook out.`;
    shell.findings.object({ risk: 'high', code: 'shell_unguarded_agent', message });
  };
