import { dirname, isAbsolute, posix, resolve, win32 } from 'node:path';
import { messageOf } from '../../base/errors.js';
import type { Effect, Objection } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { PathSettings } from '../../policy/schema/paths.js';
import type { Access, GatePaths, Reading } from '../types.js';
import { createPathClassifier } from './classifier.js';
import { judge, objection, protectedFile } from './judge.js';
import { absolute, entryAt, entryLocation, MAX_PATH_LENGTH, realLocation } from './locate.js';
import { within } from './patterns.js';
import { type PlainPath, plainPaths } from './plain.js';
import { checkoutOf, repositoryOf } from './repository.js';

const PATH_CLASSES = ['own', 'secret', 'system', 'runsLater', 'config'] as const;
export type PathClass = (typeof PATH_CLASSES)[number];

/** Relative values start from `cwd`, else from the first workspace root. */
export type PathKind = ReturnType<typeof createPathKind>;

const HARMLESS_DEVICE = /^\/dev\/(null|zero|full|u?random|tty|std(in|out|err)|fd\/\d+)$/;
const WILDCARD = /[*?]/;

export function createPathKind(given: PathSettings | undefined, gatePaths: GatePaths) {
  const settings = given ?? {};
  const lists = createPathClassifier(settings, gatePaths);
  const rootOf = (real: string): string | undefined =>
    lists
      .roots()
      .filter((root) => within(root, real))
      .sort((a, b) => b.length - a.length)[0] ?? worktreeOf(real);
  const inside = (real: string): boolean => rootOf(real) !== undefined;

  /** The other checkout of a workspace's repository that a path lies in. That folder itself stays outside. */
  function worktreeOf(real: string): string | undefined {
    const checkout = settings.worktrees ? checkoutOf(dirname(real)) : undefined;
    const repository = checkout && repositoryOf(checkout);
    return repository && lists.roots().some((root) => repositoryOf(root) === repository) ? checkout : undefined;
  }

  const spell = (value: string, cwd?: string): string =>
    absolute(value, cwd ?? gatePaths.workspace[0] ?? process.cwd(), gatePaths.userHome, gatePaths.platform);

  function readOne(value: string, spelt: string, access: Access, operand: boolean): Reading & { normalised: string } {
    const real = access === 'delete' ? entryLocation(spelt) : realLocation(spelt);
    const entry = operand && access === 'write' ? entryLocation(spelt) : real;
    const use = { given: value, real, access, inside: inside(real), ...(entry !== real && { link: entry }) };
    const objections = judge({ ...use, names: namesOf(spelt, real, gatePaths.platform), operand }, lists, settings);
    return { objections, normalised: real, paths: [use] };
  }

  function readArgument(value: string, spelt: string, access: Access): Reading {
    const reading = readOne(value, spelt, access, false);
    if (refuses(reading)) return reading;
    const more: (Objection | undefined)[] = [];
    // A host that runs the tool itself may drop `..` before it follows links, and so reach another file.
    if (spelt.includes('..')) more.push(readOne(value, resolve(spelt), access, false).objections.find(isRefusal));
    if (access === 'delete' && entryAt(reading.normalised)?.isSymbolicLink() && !leadsToOrdinaryFile(spelt)) {
      more.push(objection('ask', 'path_link', value, 'is a link to a place that may not be changed.'));
    }
    if (WILDCARD.test(value)) {
      const names = [reading.normalised.replaceAll('*', '')];
      more.push(protectedFile({ given: value, names }, false, lists, settings));
      if ((access === 'write' || access === 'delete') && !entryAt(reading.normalised)) {
        more.push(objection('ask', 'path_wildcard', value, 'has a wildcard, so it may stand for many files.'));
      }
    }
    return { ...reading, objections: [...reading.objections, ...more.filter((entry) => entry !== undefined)] };
  }

  const leadsToOrdinaryFile = (spelt: string): boolean =>
    !refuses(attempt(spelt, () => readOne(spelt, spelt, 'write', false)));

  function guardOne({ value, certainty }: PlainPath, cwd?: string): Objection | undefined {
    let names: string[];
    try {
      const spelt = spell(value.replace(/\0.*/s, ''), cwd);
      if (certainty === 'maybe' && !entryAt(spelt)) return undefined;
      names = namesOf(spelt, realLocation(spelt), gatePaths.platform);
      if (spelt.includes('..')) names.push(realLocation(resolve(spelt)));
    } catch {
      // It leads to no file on this machine, but a remote tool may still know the name.
      names = [resolve('/', value)];
    }
    return protectedFile({ given: value, names }, true, lists, settings);
  }

  /** An argument of `kind: path`. `delete` also stands for the source of a move: both act on a final link itself. */
  const read = (value: string, access: Access, cwd?: string): Reading =>
    attempt(value, () => readArgument(value, spell(value, cwd), access));

  return {
    read,
    /** As `read`, where no `access` is declared, so that it follows from the tool's effect. */
    readForEffect(value: string, effect: Effect | undefined, cwd?: string): Reading {
      const reading = read(value, effect === 'read' ? 'read' : 'write', cwd);
      if (effect !== 'destructive' || reading.normalised === undefined) return reading;
      // A destructive tool may overwrite the path or remove it, so both must pass.
      const known = new Set(reading.objections.map(({ code }) => code));
      const removal = read(reading.normalised, 'delete').objections.filter(({ code }) => !known.has(code));
      return { ...reading, objections: [...reading.objections, ...removal] };
    },
    /** A literal path in a shell command. An ordinary file outside the workspace asks, and `/dev/null` passes. */
    readOperand(value: string, access: Access, cwd?: string): Reading {
      if (access !== 'delete' && HARMLESS_DEVICE.test(value)) return { objections: [] };
      return attempt(value, () => readOne(value, spell(value, cwd), access, true));
    },
    /** The first list that an absolute path is on, by its name alone. */
    classify: (real: string) => PATH_CLASSES.find((name) => lists[name](real) && !(name === 'system' && inside(real))),
    inside,
    /** The nearest workspace root that holds a real path. */
    rootOf,
    roots: lists.roots,
    settings,
    holdsSecret: lists.holdsSecret,
    isEnvFile: lists.envFile,
    /** Checks unlabelled arguments that are plainly paths against the secret files and the gate's own. */
    guardPlain: (args: unknown, cwd?: string) =>
      plainPaths(args, gatePaths.platform).flatMap((candidate) => guardOne(candidate, cwd) ?? []),
    /** The real locations of unlabelled arguments that are plainly whole paths. */
    locatePlain: (args: unknown) =>
      plainPaths(args, gatePaths.platform)
        .filter(({ value }) => isAbsolute(value))
        .flatMap(({ value }) => attempt(value, () => readOne(value, value, 'write', false)).paths ?? [])
        .map(({ real }) => real),
  };
}

const isRefusal = (entry: Objection): boolean => entry.risk === 'critical';
const refuses = (reading: Reading): boolean => reading.objections.some(isRefusal);

/** A link called `.env` is a secret wherever it leads, so the spelt name counts beside the real one. */
const namesOf = (spelt: string, real: string, platform = process.platform): string[] => [
  ...new Set([real, (platform === 'win32' ? win32 : posix).resolve(spelt)]),
];

/** Refuses a value that cannot be resolved to a path. */
function attempt(value: string, read: () => Reading): Reading {
  let problem: string;
  if (value.length > MAX_PATH_LENGTH) problem = `it is longer than ${MAX_PATH_LENGTH} characters`;
  else if (value.includes('\0')) problem = 'it holds a NUL character';
  else {
    try {
      return read();
    } catch (error) {
      problem = visible(messageOf(error));
    }
  }
  const refusal = objection('deny', 'path_invalid', value, `is not a usable path: ${problem}.`);
  return { objections: refusal ? [refusal] : [] };
}
