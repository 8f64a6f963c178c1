/** Scripts that put no space around a name: Thai, Lao, Burmese, Khmer, Japanese, Chinese, Korean. */
export const UNSPACED =
  '\\u0e00-\\u0eff\\u1000-\\u109f\\u1780-\\u17ff\\u3040-\\u30ff\\u3400-\\u9fff\\uac00-\\ud7af\\uf900-\\ufaff';
/** Punctuation and symbols beyond ASCII, and emoji. */
export const WIDE_MARKS =
  '\\u00a1-\\u00a9\\u00ab\\u00bb\\u00bf\\u060c\\u2012-\\u2027\\u20a0-\\u20cf\\u2190-\\u2bff\\u3001-\\u303f' +
  '\\ud800-\\udfff\\uff01\\uff08\\uff09\\uff0c\\uff1a\\uff1b\\uff1f\\uffe5';

const SPACE = ' \\t\\r\\n\\u00a0\\u3000';
const BREAK = `${SPACE}"'\`<>()[\\]{},;|${WIDE_MARKS}`;
const RUN = `[^${BREAK}${UNSPACED}]+`;
// An apostrophe within a name and a comma within a number join; a possessive does not.
const CHUNK = new RegExp(`${RUN}(?:(?:'(?!s\\b)(?=\\w)|(?<=\\d),(?=\\d{3}(?!\\d)))${RUN}){0,8}|[^${SPACE}]`, 'g');
const PREFIX = /^(?:[#@$*:=]|[A-Za-z_]+[:=](?![/\\]))/;
const SUFFIXES = '.:!?*/';
const CASE_MATTERS_FROM = /(?<![:/])\/|^\/|[?#]/;
const NOT_ASCII = /[^ -~]/;
/** The kelvin, ohm and angstrom signs, which folding would turn into the letters that they look like. */
const SIGNS = /[\u2126\u212a\u212b]/;
const ATOM = new RegExp(`[${UNSPACED}]|[^\\0-/:-@[-\`{-\\u00bf\\u2000-\\u206f\\u3000${WIDE_MARKS}${UNSPACED}]+`, 'g');
const WORDLIKE = new RegExp(ATOM.source);
const UNSPACED_LETTER = new RegExp(`[${UNSPACED}]`);
const UNBROKEN = new RegExp(`[^${BREAK}]+`, 'g');

export const isAscii = (text: string): boolean => !NOT_ASCII.test(text);
export const isWord = (token: string): boolean => WORDLIKE.test(token);
export const hasUnspaced = (text: string): boolean => UNSPACED_LETTER.test(text);

/** Names, hosts and mail addresses are compared without case; paths and queries with it. */
export function fold(word: string): string {
  if (SIGNS.test(word)) return word;
  const composed = word.normalize('NFC');
  const cut = composed.search(CASE_MATTERS_FROM);
  return cut < 0 ? composed.toLowerCase() : composed.slice(0, cut).toLowerCase() + composed.slice(cut);
}

/** The length of a chunk without the punctuation that ends it. */
function wordEnd(chunk: string): number {
  let end = chunk.length;
  while (end > 1 && SUFFIXES.includes(chunk.charAt(end - 1))) end--;
  return end;
}

function peel(chunk: string, tokens: string[]): void {
  const end = wordEnd(chunk);
  let word = chunk.slice(0, end);
  for (let peeled = 0; peeled < 4; peeled++) {
    const prefix = PREFIX.exec(word)?.[0];
    if (prefix === undefined || prefix === word) break;
    if (prefix.length > 1) tokens.push(prefix.slice(0, -1).toLowerCase());
    tokens.push(prefix.slice(-1));
    word = word.slice(prefix.length);
  }
  tokens.push(fold(word));
  for (let index = end; index < chunk.length; index++) tokens.push(chunk.charAt(index));
}

/**
 * Splits a text into whole tokens. An address, path, date or amount is one token, so no part of it stands alone.
 * Punctuation around a word is a token of its own, and so is each letter of an unspaced script.
 */
export function tokensOf(text: string): string[] {
  const tokens: string[] = [];
  for (const chunk of text.match(CHUNK) ?? []) peel(chunk, tokens);
  return tokens;
}

/** The stretches between spaces and punctuation that are not plain ASCII, each as one token. */
export function wideChunksOf(text: string): string[] {
  return (text.match(UNBROKEN) ?? []).filter((chunk) => !isAscii(chunk)).map((chunk) => chunk.slice(0, wordEnd(chunk)));
}

/** Runs of letters and digits, folded as far as a tool might fold them. For finding a value again, never for vouching. */
export const atomsOf = (text: string): string[] =>
  (isAscii(text) ? text : text.normalize('NFKC').replace(/[\u00ad\u200b-\u200f\u2060\ufeff]/g, ''))
    .toLowerCase()
    .match(ATOM) ?? [];

/** What a text is about: the first five letters of each longer word, and each pair of letters in an unspaced script. */
export function stemsOf(text: string): string[] {
  const atoms = atomsOf(text);
  return atoms.flatMap((atom, index) => {
    if (!hasUnspaced(atom)) return atom.length >= 4 && !/^\d/.test(atom) ? atom.slice(0, 5) : [];
    const next = atoms[index + 1] ?? '';
    return hasUnspaced(next) ? atom + next : [];
  });
}
