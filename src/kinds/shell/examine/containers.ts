import { type Arg, withText } from '../arg.js';
import type { Call } from '../types.js';

/** A container can change whatever is mounted in it, unless the mount is read-only. */
function useMounts(call: Call): void {
  for (const mount of call.valuesOf('-v --volume --mount')) {
    const source = /(?:^|,)(?:source|src)=([^,]*)/.exec(mount.text)?.[1] ?? mount.text.split(':', 1)[0] ?? '';
    if (!/^[./]/.test(source) && !mount.unknown) continue;
    call.use(withText(mount, source), 'load');
    if (!/[:,](ro|readonly)\b/.test(mount.text) && !source.endsWith('.sock')) call.use(withText(mount, source), 'into');
  }
}

/** `docker run IMAGE command…`, `docker exec NAME command…` and `kubectl exec POD -- command…` */
export function runInside(call: Call): void {
  useMounts(call);
  const rest = call.operands.slice(call.beforeDashes ?? 1);
  const words = [...call.valuesOf('--entrypoint'), ...(rest[0]?.text === '--' ? rest.slice(1) : rest)];
  call.shell.elsewhere(() => call.shell.run(words, call.input));
}

/** `docker cp` and `kubectl cp`: the side without a colon is on this machine. */
export function copyAcross({ operands: [from, to], use }: Call): void {
  const isHere = (arg: Arg | undefined): boolean => arg !== undefined && !/^[\w./-]+:/.test(arg.text);
  if (isHere(from)) use(from, 'pack');
  if (isHere(to)) use(to, 'write');
}
