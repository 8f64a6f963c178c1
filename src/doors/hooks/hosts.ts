import type { Fields } from './event.js';
import type { Host } from './host.js';
import { claudeCode } from './hosts/claude-code.js';
import { codex } from './hosts/codex.js';
import { cursor, cursorThrough } from './hosts/cursor.js';
import { gemini } from './hosts/gemini.js';
import type { HostName } from './hosts/names.js';
import { opencode } from './hosts/opencode.js';

export const HOSTS: Readonly<Record<HostName, Host>> = { 'claude-code': claudeCode, codex, gemini, opencode, cursor };

/** The host that sent an event to the hook of this name. Cursor also runs the hooks in Claude Code's settings. */
export const senderOf = (name: HostName, fields: Fields): Host =>
  name === 'claude-code' && fields.cursor_version ? cursorThrough(claudeCode) : HOSTS[name];
