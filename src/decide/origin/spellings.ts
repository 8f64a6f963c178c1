import { authorityOf, couldBeFetched, isBareLink, isMail } from './links.js';
import type { Target } from './targets.js';
import { fold, hasUnspaced, isAscii, isWord, tokensOf, wideChunksOf } from './tokens.js';

/** An account or phone number written in groups. */
const GROUPED =
  /(?<![\w+-])(?:[A-Z]{2}\d\d(?: [A-Z\d]{4}){2,7}(?: [A-Z\d]{1,3})?|\+?\d{1,4}(?:[ -]\d{3,4}){2,5})(?![\w-])/g;
const IRREGULAR_SPACE = /^\s|\s$|[^\S \n\r]| {2}/;

const ungrouped = (text: string): string => text.replace(GROUPED, (number) => number.replace(/[ -]/g, ''));

export function percentDecoded(text: string, decode = decodeURIComponent): string {
  try {
    return decode(text);
  } catch {
    return text;
  }
}

/** Further single tokens that a trusted text vouches for: other ways to write what it says. */
export function aliasesOf(text: string): string[] {
  const aliases = (text.match(GROUPED) ?? []).map(ungrouped);
  if (!/[^\0-~]/.test(text)) return aliases.map(fold);
  for (const chunk of wideChunksOf(text)) {
    aliases.push(chunk);
    const narrow = chunk.normalize('NFKC');
    if (narrow !== chunk) for (const token of tokensOf(narrow)) if (isAscii(token)) aliases.push(token);
    if (/^https?:\/\//i.test(chunk) && URL.canParse(chunk)) aliases.push(new URL(chunk).href.replace(/\/$/, ''));
  }
  return aliases.map(fold);
}

/** A missing scheme may be added, and `http` may become `https`, but not the reverse. */
function addressSpellings(address: string): string[] {
  const scheme = /^https?:\/\//i.exec(address)?.[0].toLowerCase();
  if (isMail(address) || (scheme === undefined && address.includes('://'))) return [address];
  const rest = address.slice(scheme?.length).replace(/\/$/, '');
  const schemes = scheme === 'http://' ? ['http://'] : ['https://', 'http://'];
  // Someone who mentions the file `setup.sh` has not named the site `https://setup.sh`.
  if (scheme === undefined || isBareLink(rest) || /:\d+$/.test(authorityOf(rest))) schemes.push('');
  const forms = new Set([rest, percentDecoded(rest, decodeURI)]);
  return [...forms].flatMap((form) => schemes.map((prefix) => prefix + form));
}

function numberSpellings(number: string): string[] {
  const fixed = [1, 2]
    .map((digits) => Number(number).toFixed(digits))
    .filter((text) => Number(text) === Number(number));
  const forms = [number, ...fixed];
  // A phone number that a tool takes as a number has lost its plus sign.
  if (/^\d{8,}$/.test(number)) forms.push(`+${number}`);
  return [...new Set([...forms, ...forms.map((form) => form.replace(/(?<!\.\d*)\B(?=(?:\d{3})+(?!\d))/g, ','))])];
}

/** Inside the workspace a file is named by any end of its path. Outside, only by a path that cannot mean another. */
function pathSpellings({ value, path }: Target): string[] {
  const given = path?.given.replace(/(?<=.)\/$/, '') ?? value;
  if (!path?.inside) return /^(?:[/~]|\.\.\/|\$HOME\/)/.test(given) ? [value, given] : [value];
  const steps = value.split('/');
  return [given, ...steps.map((_, index) => steps.slice(index).join('/'))];
}

function spellingsOf(target: Target): string[] {
  const { value, form } = target;
  if (form === 'number') return numberSpellings(value);
  if (form === 'path') return pathSpellings(target);
  if (form === 'address' || couldBeFetched(value)) return addressSpellings(value);
  return [...new Set([value, value.replace(/^[#@](?=\w)/, ''), ungrouped(value)])];
}

/**
 * Each run of tokens that would vouch for a target. A lone letter of an unspaced script, or a host or mailbox with one
 * in it, must stand apart: `访问a.com` does not name the site `问a.com`.
 */
export function phrasesOf(target: Target): string[][] {
  return spellingsOf(target)
    .filter((spelling) => !IRREGULAR_SPACE.test(spelling))
    .map((spelling) => {
      const isAddress =
        target.form === 'address' || isMail(spelling) || isBareLink(spelling) || spelling.includes('://');
      const standsApart = hasUnspaced(isAddress ? authorityOf(spelling) : spelling.length === 1 ? spelling : '');
      return standsApart ? [fold(spelling), ''] : tokensOf(spelling);
    })
    .filter((tokens) => tokens.some(isWord));
}
