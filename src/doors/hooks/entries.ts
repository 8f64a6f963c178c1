import { join } from 'node:path';
import { isRecord } from '../../base/json.js';
import type { Settings } from '../common/settings-edit.js';
import { HOST_SECONDS, type Host, userFolderOf } from './hosts.js';

const WAITING_HINT = 'gatelatch (if this waits, run `gatelatch approvals` in another terminal)';

/** One of this hook's handlers in a host's settings. */
export interface InstalledHandler {
  readonly event: string;
  /** The place of its group in the event's list, and its own place in that group. */
  readonly at: readonly [number, number];
  readonly matcher?: unknown;
  readonly handler: Readonly<Record<string, unknown>>;
  /** The command's words, unquoted. */
  readonly words: readonly string[];
}

const quoted = (word: string): string => (/^[\w@+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

const wordsOf = (command: string): string[] =>
  (command.match(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\])+/g) ?? []).map((word) =>
    word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3'),
  );

const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The user's settings file, or with `project` the one that holds there alone. */
export const settingsFileOf = (host: Host, project?: string): string =>
  project ? join(project, host.folder, host.installsIn.project) : join(userFolderOf(host), host.installsIn.user);

/** Whole paths, since a host's PATH may differ. With `|| exit 2` a hook that cannot start blocks, too. */
export function handlerFor(host: Host, event: string, flags: readonly string[]): Record<string, unknown> {
  const words = [process.execPath, join(import.meta.dirname, 'gatelatch.cjs'), 'hook', host.name, ...flags];
  const isBefore = event === 'PreToolUse';
  return {
    type: 'command',
    command: `${words.map(quoted).join(' ')} || exit 2`,
    timeout: HOST_SECONDS[isBefore ? 'before' : 'other'],
    ...(host.name === 'claude-code' ? { onFailure: 'block' } : isBefore && { statusMessage: WAITING_HINT }),
  };
}

/** Finds the hook however it was written: by `hook install` from any folder, or by hand. */
export function entriesIn(host: Host, { value: { hooks } }: Settings): InstalledHandler[] {
  return Object.entries(isRecord(hooks) ? hooks : {}).flatMap(([event, groups]) =>
    listAt(groups).flatMap((group, outer) => {
      if (!isRecord(group)) return [];
      return listAt(group.hooks).flatMap((handler, inner): InstalledHandler[] => {
        if (!isRecord(handler) || typeof handler.command !== 'string') return [];
        const words = handler.args ? [handler.command, ...listAt(handler.args).map(String)] : wordsOf(handler.command);
        const hook = words.indexOf('hook');
        const isOurs = words[hook - 1]?.includes('gatelatch') && words[hook + 1] === host.name;
        return isOurs ? [{ event, at: [outer, inner], matcher: group.matcher, handler, words }] : [];
      });
    }),
  );
}
