import { isRecord } from '../base/json.js';
import type { PolicyDocument } from './schema/index.js';
import type { ToolLabels } from './schema/tool.js';

function merge(under: unknown, over: unknown, path: readonly string[]): unknown {
  // A limit of 0 means "use the default", so the value in `defaults` stays.
  if (over === undefined || (over === 0 && path[0] === 'limits' && under !== undefined)) return under;
  if (path.length === 1 && path[0] === 'workspace' && under !== undefined) return [under, over].flat();
  if (Array.isArray(under) && Array.isArray(over)) return [...over, ...under];
  const isSchema = path[0] === 'tools' && (path[2] === 'input' || path[2] === 'result');
  if (!isRecord(under) || !isRecord(over) || isSchema) return over;
  const keys = new Set([...Object.keys(under), ...Object.keys(over)]);
  return Object.fromEntries([...keys].map((key) => [key, merge(under[key], over[key], [...path, key])]));
}

/** Lays a policy over defaults: maps merge key by key, and lists are joined with the policy's items first. */
export const overlayPolicy = <T extends Pick<PolicyDocument, 'limits'>>(defaults: T, policy: T): T =>
  merge(defaults, policy, []) as T;

/** Lays one tool's labels over others. Argument labels merge; every other label is replaced. */
export function overlayLabels<T extends Pick<ToolLabels, 'args'>>(under: T, over: Partial<T>): T {
  return { ...under, ...over, args: merge(under.args, over.args, ['args']) };
}
