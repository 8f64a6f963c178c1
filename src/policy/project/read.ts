import { GateError, messageOf } from '../../base/errors.js';
import { isRecord, mapStrings } from '../../base/json.js';
import type { PolicyWithSource } from '../cache.js';
import { loadPolicy } from '../load.js';
import type { PolicyDocument } from '../schema/index.js';
import type { LoadedPolicy } from '../types.js';
import { readYamlFile } from '../yaml-file.js';
import { withinLimits } from './limits.js';
import { TIGHTENING } from './tighten.js';

/** A hook's policy is accepted and cached by its own bytes, so it cannot draw on other files. */
export function readTrusted(file: string): PolicyWithSource<LoadedPolicy> {
  const policy = loadPolicy(file);
  const raw = readYamlFile(file).value;
  if (isRecord(raw) && raw.include)
    throw new GateError('policy_invalid', `${file}: a hook's policy cannot use \`include\``);
  return { policy, raw };
}

const escapeVariables = (value: unknown): unknown =>
  mapStrings(value, (text) => text.replace(/\$(?=\{[A-Za-z_])/g, '$$$$'));

/** Reads only the settings that can tighten. `${ENV}` stays text, since a rule could tell the model a variable's value. */
export function readUntrusted(file: string): PolicyWithSource<LoadedPolicy & { leftOut: string[] }> {
  const ignored: string[] = [];
  function pick(value: unknown, shape: unknown, above: string): unknown {
    if (!isRecord(shape) || !isRecord(value)) return value;
    const kept = Object.entries(value).flatMap(([key, inner]) => {
      const wanted = Object.hasOwn(shape, key) ? shape[key] : shape['*'];
      const path = above + key.slice(0, 60);
      if (inner === null) return [];
      if (!wanted) ignored.push(`${path}: not a setting that can only tighten`);
      return wanted ? [[key, pick(inner, wanted, `${path}.`)]] : [];
    });
    return Object.fromEntries(kept);
  }
  const picked = pick(readYamlFile(file).value ?? {}, TIGHTENING, '');
  try {
    const policy = loadPolicy(escapeVariables(picked) as PolicyDocument);
    const { document, leftOut } = withinLimits(policy.document);
    return { policy: { ...policy, document, leftOut: [...leftOut, ...ignored] }, raw: escapeVariables(document) };
  } catch (error) {
    throw new GateError(
      'policy_invalid',
      messageOf(error).replace(/^policy:/gm, () => `${file}:`),
    );
  }
}
