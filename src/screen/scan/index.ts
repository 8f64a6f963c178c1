import type { Finding } from '../../base/types.js';
import { KeywordIndex, type KeywordRule } from '../keywords.js';
import { decodeRuns } from './base64.js';
import { chinesePhrases } from './chinese.js';
import { englishPhrases } from './english.js';
import { keywordObfuscations, type Obfuscation, ODD_CHARACTER, ODD_CHARACTERS, SMUGGLING } from './obfuscations.js';
import { type Category, type Hint, MESSAGES, Phrase } from './phrase.js';

/** How many layers of obfuscation are decoded. */
const MAX_LAYERS = 2;
/** Two hints this close make a finding. */
const HINT_DISTANCE = 300;
/** An obfuscation is decoded from a little before its keyword to this far after it. */
const WINDOW = 1500;
const OVERLAP = 200;
const BEYOND_LATIN = /[\u0100-\uffff]/;
const SOFT_HYPHEN = '\u00ad';

type Rule = Phrase | (Obfuscation & KeywordRule);

let latinIndex: KeywordIndex<Rule> | undefined;
let fullIndex: KeywordIndex<Rule> | undefined;
let commonRules: Rule[] | undefined;

function indexFor(latin: boolean): KeywordIndex<Rule> {
  commonRules ??= [...englishPhrases(), ...keywordObfuscations()];
  if (latin) latinIndex ??= new KeywordIndex(commonRules);
  else fullIndex ??= new KeywordIndex([...commonRules, ...chinesePhrases()]);
  return (latin ? latinIndex : fullIndex) as KeywordIndex<Rule>;
}

const isCategory = (sign: Category | Hint): sign is Category => Object.hasOwn(MESSAGES, sign);
const isAboutRole = (hint: Hint): boolean => hint === 'persona' || hint === 'unrestricted';

/** Scans one text. Decoded text gets a scan of its own. */
class Scan {
  readonly found: Category[] = [];
  readonly #text: string;
  readonly #layer: number;
  #lowerCase: string | undefined;
  #lastHint: { hint: Hint; at: number } | undefined;
  #decodedUntil: Map<Obfuscation, number> | undefined;

  constructor(text: string, layer: number) {
    this.#text = text;
    this.#layer = layer;
    const latin = !BEYOND_LATIN.test(text);
    indexFor(latin).search(text, (rule, start, end) => {
      if (rule instanceof Phrase) this.#tryPhrase(rule, start, end);
      else this.#decode(rule, start);
    });
    if (!latin || text.includes(SOFT_HYPHEN)) this.#scanOddCharacters();
    this.#scanDecoded('encoded', layer < MAX_LAYERS ? decodeRuns(text) : '', '');
  }

  #add(category: Category): void {
    if (!this.found.includes(category)) this.found.push(category);
  }

  #tryPhrase(phrase: Phrase, start: number, end: number): void {
    const { sign } = phrase;
    if (this.found.includes(sign as Category)) return;
    // İ alone would grow longer, and move every position after it.
    this.#lowerCase ??= this.#text.replaceAll('İ', 'i').toLowerCase();
    if (!phrase.matchesAt(this.#lowerCase, start, end)) return;
    if (isCategory(sign)) {
      this.#add(sign);
      return;
    }
    const last = this.#lastHint;
    if (
      last &&
      last.hint !== sign &&
      start - last.at <= HINT_DISTANCE &&
      isAboutRole(last.hint) === isAboutRole(sign)
    ) {
      this.#add(isAboutRole(sign) ? 'role' : 'addresses_model');
    }
    this.#lastHint = { hint: sign, at: start };
  }

  #scanOddCharacters(): void {
    const text = this.#text;
    for (let position = 0; position < text.length; position += WINDOW) {
      ODD_CHARACTER.lastIndex = position;
      if (!ODD_CHARACTER.test(text)) return;
      position = ODD_CHARACTER.lastIndex - 1;
      if (SMUGGLING.test(this.#windowAt(position))) this.#add('hidden');
      this.#decode(ODD_CHARACTERS, position);
    }
  }

  #windowAt(position: number): string {
    return this.#text.slice(Math.max(0, position - OVERLAP), position + WINDOW + OVERLAP);
  }

  #decode(obfuscation: Obfuscation, position: number): void {
    if (this.#layer >= MAX_LAYERS || position < (this.#decodedUntil?.get(obfuscation) ?? 0)) return;
    this.#decodedUntil ??= new Map();
    this.#decodedUntil.set(obfuscation, position + WINDOW);
    const window = this.#windowAt(position);
    // Only base64 and hex are searched for a second layer: windows within windows would multiply the work.
    this.#scanDecoded(obfuscation.category, obfuscation.decode(window), window);
  }

  /** Adds the findings that are in `decoded` and not in `original`. */
  #scanDecoded(category: Category, decoded: string, original: string): void {
    if (decoded === original) return;
    const { found } = new Scan(decoded, original ? MAX_LAYERS : this.#layer + 1);
    if (found.length === 0) return;
    const visible = original ? new Scan(original, MAX_LAYERS).found : [];
    const hidden = found.filter((each) => !visible.includes(each));
    if (hidden.length > 0) for (const each of [...hidden, category]) this.#add(each);
  }
}

/** One finding for each category of injection that a text shows. Findings never quote the text. */
export const scanText = (text: string): Finding[] =>
  new Scan(text, 0).found.map((category) => ({ code: `injection.${category}`, message: MESSAGES[category] }));
