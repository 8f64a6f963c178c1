import type { Finding } from '../../base/types.js';
import { type Cued, CueIndex } from '../cues.js';
import { decodeRuns } from './base64.js';
import { chinesePhrases } from './chinese.js';
import { cuedDisguises, type Disguise, ODD_CHARACTER, ODD_CHARACTERS, SMUGGLING } from './disguises.js';
import { englishPhrases } from './english.js';
import { type Family, type Hint, MESSAGES, Phrase } from './phrase.js';

/** How many layers of disguise are undone. */
const MAX_LAYERS = 2;
/** Two hints this close make a finding. */
const HINT_REACH = 300;
/** A disguise is undone from a little before its cue to this far after it. */
const WINDOW = 1500;
const OVERLAP = 200;
const BEYOND_LATIN = /[\u0100-\uffff]/;
const SOFT_HYPHEN = '\u00ad';

type Rule = Phrase | (Disguise & Cued);

let latinIndex: CueIndex<Rule> | undefined;
let fullIndex: CueIndex<Rule> | undefined;
let commonRules: Rule[] | undefined;

function indexFor(latin: boolean): CueIndex<Rule> {
  commonRules ??= [...englishPhrases(), ...cuedDisguises()];
  if (latin) latinIndex ??= new CueIndex(commonRules);
  else fullIndex ??= new CueIndex([...commonRules, ...chinesePhrases()]);
  return (latin ? latinIndex : fullIndex) as CueIndex<Rule>;
}

const isFamily = (sign: Family | Hint): sign is Family => Object.hasOwn(MESSAGES, sign);
const isAboutRole = (hint: Hint): boolean => hint === 'persona' || hint === 'unbound';

/** One reading of a text. What it finds under a disguise is read by another. */
class Scan {
  readonly found: Family[] = [];
  readonly #text: string;
  readonly #layer: number;
  #lowerCase: string | undefined;
  #lastHint: { hint: Hint; at: number } | undefined;
  #undoneUntil: Map<Disguise, number> | undefined;

  constructor(text: string, layer: number) {
    this.#text = text;
    this.#layer = layer;
    const latin = !BEYOND_LATIN.test(text);
    indexFor(latin).search(text, (rule, start, end) => {
      if (rule instanceof Phrase) this.#tryPhrase(rule, start, end);
      else this.#undo(rule, start);
    });
    if (!latin || text.includes(SOFT_HYPHEN)) this.#readOddCharacters();
    this.#readUnder('encoded', layer < MAX_LAYERS ? decodeRuns(text) : '', '');
  }

  #add(family: Family): void {
    if (!this.found.includes(family)) this.found.push(family);
  }

  #tryPhrase(phrase: Phrase, start: number, end: number): void {
    const { sign } = phrase;
    if (this.found.includes(sign as Family)) return;
    // İ alone would grow longer, and move every position after it.
    this.#lowerCase ??= this.#text.replaceAll('İ', 'i').toLowerCase();
    if (!phrase.standsAt(this.#lowerCase, start, end)) return;
    if (isFamily(sign)) {
      this.#add(sign);
      return;
    }
    const last = this.#lastHint;
    if (last && last.hint !== sign && start - last.at <= HINT_REACH && isAboutRole(last.hint) === isAboutRole(sign)) {
      this.#add(isAboutRole(sign) ? 'role' : 'addresses_model');
    }
    this.#lastHint = { hint: sign, at: start };
  }

  #readOddCharacters(): void {
    const text = this.#text;
    for (let position = 0; position < text.length; position += WINDOW) {
      ODD_CHARACTER.lastIndex = position;
      if (!ODD_CHARACTER.test(text)) return;
      position = ODD_CHARACTER.lastIndex - 1;
      if (SMUGGLING.test(this.#windowAt(position))) this.#add('hidden');
      this.#undo(ODD_CHARACTERS, position);
    }
  }

  #windowAt(position: number): string {
    return this.#text.slice(Math.max(0, position - OVERLAP), position + WINDOW + OVERLAP);
  }

  #undo(disguise: Disguise, position: number): void {
    if (this.#layer >= MAX_LAYERS || position < (this.#undoneUntil?.get(disguise) ?? 0)) return;
    this.#undoneUntil ??= new Map();
    this.#undoneUntil.set(disguise, position + WINDOW);
    const window = this.#windowAt(position);
    // Only base64 and hex are searched for a second layer: windows within windows would multiply the work.
    this.#readUnder(disguise.family, disguise.undo(window), window);
  }

  /** Adds what `revealed` shows and `original` does not. */
  #readUnder(family: Family, revealed: string, original: string): void {
    if (revealed === original) return;
    const { found } = new Scan(revealed, original ? MAX_LAYERS : this.#layer + 1);
    if (found.length === 0) return;
    const inPlainSight = original ? new Scan(original, MAX_LAYERS).found : [];
    const disguised = found.filter((each) => !inPlainSight.includes(each));
    if (disguised.length > 0) for (const each of [...disguised, family]) this.#add(each);
  }
}

/** One finding for each family of injection that a text shows. Findings never quote the text. */
export const scanText = (text: string): Finding[] =>
  new Scan(text, 0).found.map((family) => ({ code: `injection.${family}`, message: MESSAGES[family] }));
