import { overlayPolicy } from '../overlay.js';
import type { PolicyDocument } from '../schema/index.js';

const VERDICTS = ['readOutside', 'writeOutside', 'readSystem', 'writeSystem', 'writeConfig', 'createEnv'] as const;
const STRICTNESS = ['allow', 'ask', 'deny'];
export const PATH_LISTS = ['secret', 'readOnly'] as const;

/** The settings that are read from a policy which the user has not accepted. `*` is any key. */
export const TIGHTENING = {
  rules: true,
  tools: { '*': { risk: true, approver: true } },
  paths: Object.fromEntries([...VERDICTS.map((key) => [key, true]), ...PATH_LISTS.map((key) => [key, { add: true }])]),
  urls: { denyHosts: true, allowLoopback: true },
  sql: { drop: true },
  scan: true,
};

export interface Filtered {
  readonly document: PolicyDocument;
  /** Each part that was not taken, with the reason. */
  readonly leftOut: string[];
}

/** `base`, which lies over `preset`, with whatever in `offered` is stricter. `offered` comes from `withinLimits`. */
export function tighten(base: PolicyDocument, preset: PolicyDocument, offered: PolicyDocument): Filtered {
  const inForce = overlayPolicy(preset, base);
  const leftOut: string[] = [];
  function ifStricter<T>(path: string, value: T, current: T, isStricter: boolean): T | undefined {
    if (isStricter) return value;
    if (value !== undefined && value !== current) leftOut.push(`${path}: not stricter than the setting in force`);
    return undefined;
  }

  const { paths = {}, urls = {}, sql = {}, scan, rules = [] } = offered;
  const verdicts = VERDICTS.map((key) => {
    const [value, current = 'deny'] = [paths[key], inForce.paths?.[key]];
    return [
      key,
      ifStricter(`paths.${key}`, value, current, STRICTNESS.indexOf(value ?? 'allow') > STRICTNESS.indexOf(current)),
    ];
  });
  const actsOnFindings = (mode: unknown): boolean => mode === 'ask' || mode === 'block';
  const drop = ifStricter('sql.drop', sql.drop, inForce.sql?.drop, sql.drop === 'deny');
  const stricter: PolicyDocument = {
    paths: { ...paths, ...Object.fromEntries(verdicts) },
    urls: {
      denyHosts: urls.denyHosts,
      allowLoopback: ifStricter(
        'urls.allowLoopback',
        urls.allowLoopback,
        inForce.urls?.allowLoopback,
        urls.allowLoopback === false,
      ),
    },
    sql: drop && { drop },
    scan: ifStricter('scan', scan, inForce.scan, actsOnFindings(scan) && !actsOnFindings(inForce.scan)),
  };
  // The new rules go last, to keep the line numbers of the others.
  return { document: { ...overlayPolicy(base, stricter), rules: [...(base.rules ?? []), ...rules] }, leftOut };
}
