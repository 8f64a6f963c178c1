import { forEachLeaf, isRecord } from '../base/json.js';
import { strongerEffect } from '../base/levels.js';
import type { Args, Effect, Objection } from '../base/types.js';
import type { PolicyDocument } from '../policy/schema/index.js';
import type { ArgumentLabels } from '../policy/schema/tool.js';
import { createPathKind, type PathKind } from './path/index.js';
import type { ShellKind } from './shell/index.js';
import { createSqlKind, type SqlKind } from './sql/index.js';
import type { ArgumentReading, Reading, Surroundings } from './types.js';
import { createUrlKind, type UrlKind } from './url/index.js';

const COMMAND_NAME = /^(?:command|commands|cmd|script|command_?line)$/i;

export interface ReadOptions {
  /** The tool's declared effect. */
  readonly effect?: Effect;
  readonly cwd?: string;
  /** The gate will redact what the tool returns. */
  readonly redacted: boolean;
}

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
  readonly #sql: SqlKind;
  readonly #loadShell: () => Promise<ShellKind>;
  #shell?: ShellKind;

  constructor(document: PolicyDocument, around: Surroundings) {
    this.path = createPathKind(document.paths, around);
    this.url = createUrlKind(document.urls);
    this.#sql = createSqlKind(document.sql);
    this.#loadShell = async () => {
      const { createShellKind } = await import('./shell/index.js');
      this.#shell ??= createShellKind(document.shell, { path: this.path, url: this.url, sql: this.#sql, around });
      return this.#shell;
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
    // Paths come last: what a tool does to one follows from the effect, which a command may give.
    for (const pathsNow of [false, true]) {
      for (const [name, labels] of typed) {
        const { kind } = labels;
        if (!kind || kind === 'text' || (kind === 'path') !== pathsNow) continue;
        const slots = slotsAt(args, name.split('.'), []);
        if (kind === 'shell' && slots.length > 1) slots.push(asArgumentList(name, slots));
        for (const { at, value, set } of slots) {
          const reading = await this.#readOne(value, labels, { ...options, effect });
          if (reading.normalised !== undefined) set?.(reading.normalised);
          if (reading.effect) effect = strongerEffect(effect ?? 'read', reading.effect);
          readings.push({ ...reading, at, kind });
        }
      }
    }
    return { readings, effect: effect ?? 'write' };
  }

  /** What holds with no labels at all: no secret file, no file of the gate's, and none of its commands. */
  guard(args: Args, cwd: string | undefined): readonly Objection[] | Promise<readonly Objection[]> {
    const objections = this.path.guardPlain(args, cwd);
    if (!Object.keys(args).some((name) => COMMAND_NAME.test(name))) return objections;
    const words: string[] = [];
    forEachLeaf(args, (leaf, [name = '']) => (name === 'args' || COMMAND_NAME.test(name)) && words.push(String(leaf)));
    const commands = [...new Set([words.join(' '), ...words])].filter((command) => command.includes('gatelatch'));
    const readings = commands.map((command) => this.#readOne(command, { kind: 'shell' }, { cwd, redacted: true }));
    return Promise.all(readings).then((all) => [
      ...objections,
      ...all.flatMap((reading) => reading.objections).filter(({ code }) => code === 'gate_command'),
    ]);
  }

  #readOne(value: string, labels: ArgumentLabels, options: ReadOptions): Reading | Promise<Reading> {
    if (labels.kind === 'url') return this.url.read(value);
    if (labels.kind === 'sql') return this.#sql.read(value, labels.dialect ?? 'postgres');
    if (labels.kind === 'shell') {
      return this.#shell?.read(value, options) ?? this.#loadShell().then((shell) => shell.read(value, options));
    }
    const reading = this.path.read(value, labels.access ?? (options.effect === 'read' ? 'read' : 'write'), options.cwd);
    if (labels.access || options.effect !== 'destructive' || reading.normalised === undefined) return reading;
    // A destructive tool may overwrite the path or remove it, so both must pass.
    const known = new Set(reading.objections.map(({ code }) => code));
    const removal = this.path.read(reading.normalised, 'delete').objections.filter(({ code }) => !known.has(code));
    return { ...reading, objections: [...reading.objections, ...removal] };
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
