import { forEachLeaf, isRecord } from '../base/json.js';
import { strongerEffect } from '../base/levels.js';
import type { Args, Effect, Objection } from '../base/types.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import type { ArgumentLabels } from '../policy/schema/tool.js';
import { createPathKind, type PathKind } from './path/index.js';
import { KINDS } from './registry.js';
import type { ShellKind } from './shell/index.js';
import { createSqlKind } from './sql/index.js';
import type { ArgumentReading, GatePaths, ParsedKind, Reading } from './types.js';
import { createUrlKind, type UrlKind } from './url/index.js';

const COMMAND_NAME = /^(?:command|commands|cmd|script|command_?line)$/i;

export interface ReadOptions {
  /** The tool's declared effect. */
  readonly effect?: Effect;
  readonly cwd?: string;
  /** The gate will redact what the tool returns. */
  readonly redacted: boolean;
}

type Reader = (value: string, labels: ArgumentLabels, options: ReadOptions) => Promise<Reading>;

/** One string in the arguments, and how to replace it. */
interface Slot {
  readonly at: readonly string[];
  readonly value: string;
  set?(value: string): void;
}

/** Gathers the facts about a call's typed arguments. This is where the file system is consulted. */
export class Kinds {
  readonly path: PathKind;
  readonly url: UrlKind;
  readonly #readers: Record<ParsedKind, Reader>;

  constructor(document: PolicyDocument, gatePaths: GatePaths) {
    const path = createPathKind(document.paths, gatePaths);
    const url = createUrlKind(document.urls);
    const sql = createSqlKind(document.sql);
    let shell: Promise<ShellKind> | undefined;
    this.path = path;
    this.url = url;
    this.#readers = {
      path: async (value, { access }, { effect, cwd }) =>
        access ? path.read(value, access, cwd) : path.readForEffect(value, effect, cwd),
      url: async (value) => url.read(value),
      sql: (value, { dialect = 'postgres' }) => sql.read(value, dialect),
      async shell(value, _labels, options) {
        shell ??= import('./shell/index.js').then(({ createShellKind }) =>
          createShellKind(document.shell, { path, url, sql, gatePaths }),
        );
        return (await shell).read(value, options);
      },
    };
  }

  /** Reads each typed argument, and puts its normalised value into `args`. */
  async read(
    typed: readonly (readonly [string, ArgumentLabels])[],
    args: Args,
    options: ReadOptions,
  ): Promise<{ readings: ArgumentReading[]; effect: Effect }> {
    const readings: ArgumentReading[] = [];
    let { effect } = options;
    for (const needsEffect of [false, true]) {
      for (const [name, labels] of typed) {
        const { kind } = labels;
        if (!kind || kind === 'text' || KINDS[kind].needsEffect !== needsEffect) continue;
        const slots = slotsAt(args, name.split('.'), []);
        if (KINDS[kind].code === 'command' && slots.length > 1) slots.push(asArgumentList(name, slots));
        for (const { at, value, set } of slots) {
          const reading = await this.#readers[kind](value, labels, { ...options, effect });
          if (reading.normalised !== undefined) set?.(reading.normalised);
          if (reading.effect) effect = strongerEffect(effect ?? 'read', reading.effect);
          readings.push({ ...reading, at, kind });
        }
      }
    }
    return { readings, effect: effect ?? 'write' };
  }

  /** The checks that need no labels: no secret file, no file of the gate's, and none of its commands. */
  async guard(args: Args, cwd: string | undefined): Promise<readonly Objection[]> {
    const objections = this.path.guardPlain(args, cwd);
    if (!Object.keys(args).some((name) => COMMAND_NAME.test(name))) return objections;
    const words: string[] = [];
    forEachLeaf(args, (leaf, [name = '']) => (name === 'args' || COMMAND_NAME.test(name)) && words.push(String(leaf)));
    for (const command of new Set([words.join(' '), ...words].filter((text) => text.includes('gatelatch')))) {
      const reading = await this.#readers.shell(command, {}, { cwd, redacted: true });
      objections.push(...reading.objections.filter(({ code }) => code === 'gate_command'));
    }
    return objections;
  }
}

/** The strings at a dot path, and below it. Lists along the way are entered. */
function slotsAt(holder: unknown, steps: readonly string[], at: readonly string[]): Slot[] {
  if (!isRecord(holder) && !Array.isArray(holder)) return [];
  const entries = holder as Record<string, unknown>;
  const [step = '*', ...rest] = steps;
  const skipsList = Array.isArray(holder) && !/^(?:\*|\d+)$/.test(step);
  const keys = step === '*' || skipsList ? Object.keys(entries) : [step].filter((key) => Object.hasOwn(entries, key));
  return keys.flatMap((key): Slot[] => {
    const value = entries[key];
    const left = skipsList ? steps : rest;
    if (typeof value !== 'string') return slotsAt(value, left, [...at, key]);
    return left.length > 0 ? [] : [{ at: [...at, key], value, set: (normalised) => (entries[key] = normalised) }];
  });
}

/** A list under `kind: shell` may be several commands or the words of one, so it is read both ways. */
function asArgumentList(name: string, slots: readonly Slot[]): Slot {
  return { at: [name], value: slots.map(({ value }) => `'${value.replaceAll("'", `'\\''`)}'`).join(' ') };
}
