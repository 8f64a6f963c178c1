import { type Arg, baseName, greaterDoubt, HOLE, oneOf } from './arg.js';
import type { Budget } from './budget.js';
import { escapeWildcards, expandGlob, fixedFolder, hasWildcard } from './glob.js';
import type { ShellScope } from './scope.js';

interface Field {
  readonly arg: Arg;
  /** The same text with its quoted wildcards escaped. */
  readonly pattern: string;
  readonly wild: boolean;
}

/** Gathers the pieces of one word into the arguments that it becomes. */
export class Fields {
  readonly #done: Field[] = [];
  #open: Field | undefined;

  /** Adds a piece that is neither split nor matched against files. */
  add(piece: Arg): void {
    this.#append(piece, piece.text.length > 4096 ? '' : escapeWildcards(piece.text), false);
  }

  addWildcard(text: string, pattern: string): void {
    this.#append({ text }, pattern, true);
  }

  /** Adds the value of an unquoted expansion, which the shell splits at blanks. */
  addUnquoted(piece: Arg): void {
    if (piece.unknown) {
      this.add(piece.unknown === 'computed' ? { ...piece, bulk: true } : piece);
      return;
    }
    for (const [index, text] of piece.text.split(/[ \t\n]+/).entries()) {
      if (index > 0) this.end();
      if (text) this.#append({ ...piece, text }, text, hasWildcard(text));
    }
  }

  end(): void {
    if (this.#open) this.#done.push(this.#open);
    this.#open = undefined;
  }

  unmatched(): Arg[] {
    this.end();
    return this.#done.map(({ arg }) => arg);
  }

  /** The arguments, with each wildcard replaced by the files that it matches. */
  matched(scope: ShellScope, budget: Budget): Arg[] {
    this.end();
    return this.#done.flatMap((field) => (field.wild ? matchFiles(field, scope, budget) : field.arg));
  }

  #append(piece: Arg, pattern: string, wild: boolean): void {
    const open = this.#open;
    if (!open || (open.arg.text === '' && !open.wild)) {
      this.#open = { arg: piece, pattern, wild };
      return;
    }
    const arg = {
      text: open.arg.text + piece.text,
      unknown: greaterDoubt(open.arg.unknown, piece.unknown),
      bulk: open.arg.bulk || piece.bulk,
      holds: open.arg.holds ?? piece.holds,
      fallback: open.arg.fallback ?? piece.fallback,
      among: !wild && /^[\w.~-]*$/.test(piece.text) ? open.arg.among : undefined,
      stamped: [open.arg, piece].every(({ unknown, stamped }) => !unknown || stamped),
      wildcard: derived(open.arg.wildcard ?? piece.wildcard),
    };
    this.#open = { arg, pattern: open.pattern + pattern, wild: open.wild || wild };
  }
}

/** A word made from a match, such as `$f.bak`, stands for as many files, but not for all that a folder holds. */
const derived = (wildcard?: string): string | undefined => wildcard?.replace(/…?$/, '…');

function matchFiles({ arg, pattern }: Field, scope: ShellScope, budget: Budget): Arg[] {
  const unmatched = [{ ...arg, bulk: true, wildcard: pattern }];
  if (arg.text.includes(HOLE) || arg.text.length > 4096) return unmatched;
  const hidden = scope.get('GLOBIGNORE') !== undefined;
  const paths = new Set<string>();
  for (const folder of pattern.startsWith('/') ? ['/'] : scope.state.folders) {
    const found = expandGlob(pattern, folder, hidden, budget);
    if (!found) {
      const files = { roots: [{ text: fixedFolder(pattern) }], include: [baseName(pattern) || '*'] };
      return [{ ...oneOf(files), wildcard: pattern }];
    }
    for (const path of found) paths.add(path);
  }
  return paths.size > 0 ? [...paths].map((text) => ({ text, bulk: true, wildcard: pattern })) : unmatched;
}
