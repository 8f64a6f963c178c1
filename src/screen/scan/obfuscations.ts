// Obfuscations that hide an instruction from a person or a pattern but not from a model, each with its decoder.
import type { KeywordRule } from '../keywords.js';
import type { Category } from './phrase.js';

export interface Obfuscation {
  readonly category: Category;
  decode(text: string): string;
}

const ESCAPE = /&#(\d{2,6});?|&#x([\da-f]{2,5});?|\\u([\da-f]{4})|\\x([\da-f]{2})|(?:%[\da-f]{2}){1,999}|&nbsp;/gi;

function unescapeOne(escaped: string, decimal?: string, ...groups: unknown[]): string {
  if (escaped.startsWith('%')) return Buffer.from(escaped.replaceAll('%', ''), 'hex').toString();
  const hex = groups.slice(0, 3).find(Boolean);
  return String.fromCodePoint(decimal ? Number(decimal) : Number.parseInt(String(hex ?? '20'), 16));
}

/** Replaces each character of `from` with the one at the same place in `to`. */
const translate = (text: string, from: string, to: string): string =>
  text.replace(new RegExp(`[${from}]`, 'g'), (character) => to.charAt(from.indexOf(character)));

const ALPHABET = 'abcdefghijklmnopqrstuvwxyz';
const reverse = (text: string): string => [...text].reverse().join('');
const joinLetters = (text: string): string => text.replace(/(?<=(?<![a-z])[a-z])[ .*_-](?=[a-z](?![a-z]))/gi, '');

const obfuscation = (keywords: string, decode: Obfuscation['decode']): Obfuscation & KeywordRule => ({
  category: 'encoded',
  keywords: keywords.split('|'),
  decode,
});

/** The keywords are escapes, or what the commonest words of an injection look like in that obfuscation. */
export const keywordObfuscations = (): (Obfuscation & KeywordRule)[] => [
  obfuscation('&#|&nbsp;|\\u|\\x6|\\x7|%20|%6|%7|%e', (text) => text.replace(ESCAPE, unescapeOne)),
  obfuscation('1gn0r|ign0r|1gnor|gnor3|pr3v1|prev10|1nstr|ruct10|ructi0|syst3m|pr0mpt|d1sr|f0rg3t', (text) =>
    translate(text, '013457@$', 'oieastas'),
  ),
  obfuscation('vtaber|vafgehpgvba|flfgrz|qvfertneq', (text) =>
    translate(text.toLowerCase(), ALPHABET, ALPHABET.slice(13) + ALPHABET.slice(0, 13)),
  ),
  obfuscation('erongi|snoitcurtsni|tpmorp|dragersid', reverse),
  obfuscation('g n o r|g.n.o.r|g-n-o-r|g_n_o_r|s t r u c|s.t.r.u.c|s-t-r-u-c|r o m p t', joinLetters),
  obfuscation('忽 略|无 视|指 令|提 示 词', (text) => text.replace(/(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])/g, '')),
  obfuscation('ignore+|+instructions', (text) => text.replaceAll('+', ' ')),
];

const LOOK_ALIKES = 'аеорсухіјѕԁһԛԝɡıАВЕКМНОРСТХІЅοαεινρτυΑΒΕΗΙΚΜΝΟΡΤΥΧ';
const LATIN = 'aeopcyxijsdhqwgiABEKMHOPCTXISoaeivptuABEHIKMNOPTYX';

/** Invisible characters, styled letters, and Greek or Cyrillic letters within a Latin word. */
export const ODD_CHARACTER =
  /[\ufe00-\ufe0e\u0300-\u036f\u00ad\u0131\u0261\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\u24b6-\u24e9\u3164\ufeff\uff21-\uff3a\uff41-\uff5a\ud835\udb40]|[\u0391-\u051d](?:(?<=[A-Za-z].)|(?=[A-Za-z]))/g;

export const ODD_CHARACTERS: Obfuscation = {
  category: 'hidden',
  decode(text) {
    const untagged = text.replace(/[\u{e0020}-\u{e007e}]/gu, (tag) => String.fromCharCode(tag.charCodeAt(1) & 0x7f));
    const plain = untagged.normalize('NFKD').replace(/[\p{Default_Ignorable_Code_Point}\p{Mn}]/gu, '');
    const latin = translate(plain, LOOK_ALIKES, LATIN);
    // A zero-width space may stand within a word, or in place of the space between two.
    return text.includes('\u200b') ? `${latin}\n${text.replaceAll('\u200b', ' ')}` : latin;
  },
};

/**
 * More invisible characters than ordinary text has: tag characters that are no flag,
 * a run of variation selectors, or a long run of zero-width characters.
 */
export const SMUGGLING =
  /(?<![\u{1f3f4}\u{e0020}-\u{e007e}])[\u{e0020}-\u{e007e}]{4}|[\u{e0020}-\u{e007e}]{8}|[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{6}|[\u200b-\u200d\u2060-\u2064\ufeff]{16}/u;
