import { GateError, messageOf } from '../../../base/errors.js';
import { isRecord, mapStrings } from '../../../base/json.js';
import { loadPolicy } from '../../../policy/load.js';
import type { PolicyDocument } from '../../../policy/schema/index.js';
import { readYamlFile } from '../../../policy/yaml-file.js';
import type { Read } from './cache.js';
import { TIGHTENING } from './tighten.js';

export const readWhole = (file: string): Read => ({ policy: loadPolicy(file), raw: readYamlFile(file).value });

function picked(value: unknown, shape: unknown): unknown {
  if (!isRecord(shape) || !isRecord(value)) return value;
  const kept = Object.entries(value).flatMap(([key, inner]) => {
    const wanted = Object.hasOwn(shape, key) ? shape[key] : shape['*'];
    return wanted && inner !== null ? [[key, picked(inner, wanted)]] : [];
  });
  return Object.fromEntries(kept);
}

/** Reads only the settings that can tighten. `${ENV}` stays text, since a rule could tell the model a variable's value. */
export function readTightening(file: string): Read {
  const raw = mapStrings(picked(readYamlFile(file).value ?? {}, TIGHTENING), (text) =>
    text.replace(/\$(?=\{[A-Za-z_])/g, '$$$$'),
  );
  try {
    return { policy: loadPolicy(raw as PolicyDocument), raw };
  } catch (error) {
    throw new GateError(
      'policy_invalid',
      messageOf(error).replace(/^policy:/gm, () => `${file}:`),
    );
  }
}
