import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { GateError } from '../../../base/errors.js';
import { isRecord } from '../../../base/json.js';
import { reverted, type Settings, withValue } from '../../common/settings-edit.js';
import { quoted, wordsOf } from '../../common/words.js';
import { fieldsIn } from '../event.js';
import { HOST_SECONDS, type HookList, type Host, type InstalledHandler } from '../host.js';

const listAt = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** The user's file for the hook, or with `project` the one that holds there alone. */
export const hookFileOf = (host: Host, project?: string): string =>
  project ? join(project, host.folder, host.installsIn.project) : join(host.userFolder(), host.installsIn.user);

/** The handler for one event. With `|| exit 2` a hook that cannot start blocks, too. */
export const handlerFor = ({ events, handler }: HookList, event: string, words: readonly string[]) =>
  handler(`${words.map(quoted).join(' ')} || exit 2`, HOST_SECONDS[event === events[0] ? 'before' : 'other'], event);

/** Finds the hook however it was written: by `hook install` from any folder, or by hand. */
export function handlersIn({ name }: Host, { file, value }: Settings): InstalledHandler[] {
  return Object.entries(fieldsIn(value.hooks)).flatMap(([event, items]) =>
    listAt(items).flatMap((item, outer) => {
      const { hooks: group, matcher } = fieldsIn(item);
      return (group ? listAt(group) : [item]).flatMap((handler, inner): InstalledHandler[] => {
        if (!isRecord(handler) || typeof handler.command !== 'string') return [];
        const words = handler.args ? [handler.command, ...listAt(handler.args).map(String)] : wordsOf(handler.command);
        const hook = words.indexOf('hook');
        const isOurs = words[hook - 1]?.includes('gatelatch') && words[hook + 1] === name;
        return isOurs ? [{ file, event, at: group ? [outer, inner] : [outer], matcher, handler, words }] : [];
      });
    }),
  );
}

/** Takes out each handler, with the group, the event and the `hooks` key that held nothing else. */
function stripped(host: Host, settings: Settings): Settings {
  const [found] = handlersIn(host, settings);
  if (!found) return settings;
  const {
    event,
    at: [outer = 0, inner],
  } = found;
  const lists = fieldsIn(settings.value.hooks);
  const items = listAt(lists[event]);
  const levels = [
    { size: listAt(fieldsIn(items[outer]).hooks).length, path: ['hooks', event, outer, 'hooks', inner ?? 0] },
    { size: items.length, path: ['hooks', event, outer] },
    { size: Object.keys(lists).length, path: ['hooks', event] },
  ];
  return stripped(host, withValue(settings, levels.find(({ size }) => size > 1)?.path ?? ['hooks'], undefined));
}

export const withoutHandlers = (host: Host, settings: Settings): Settings =>
  reverted(settings, 'hook', (earlier) => stripped(host, earlier));

export function withHandlers(host: Host, list: HookList, settings: Settings, words: readonly string[]): Settings {
  const { hooks = {} } = settings.value;
  if (!isRecord(hooks) || list.events.some((event) => event in hooks && !Array.isArray(hooks[event]))) {
    const problem = 'has a `hooks` that is not an object of lists. It was not changed.';
    throw new GateError('invalid_input', `${settings.file} ${problem}`);
  }
  const wanted = list.events.map((event) => [event, undefined, handlerFor(list, event, words)] as const);
  const present = handlersIn(host, settings).map(({ event, matcher, handler }) => [event, matcher, { ...handler }]);
  const isPresent = (entry: unknown): boolean => present.some((other) => isDeepStrictEqual(other, entry));
  if (present.length === wanted.length && wanted.every(isPresent)) return settings;
  const headed = Object.entries(list.header ?? {}).reduce(
    (edited, [key, value]) => (key in edited.value ? edited : withValue(edited, [key], value)),
    withoutHandlers(host, settings),
  );
  return wanted.reduce(
    (edited, [event, , handler]) => withValue(edited, ['hooks', event, -1], list.flat ? handler : { hooks: [handler] }),
    headed,
  );
}
