import type { Kind, Span } from './span.js';

/** Each kind below holds one of these. */
const CANDIDATE = /\d{4}[\d ]|\d{3}-\d{4}|[A-Z]{2}\d\d|\+\d|[０-９]{4}/;
const SHORTEST = 9;

function passesLuhn(digits: string): boolean {
  let sum = 0;
  for (let place = 0; place < digits.length; place++) {
    const digit = Number(digits[digits.length - 1 - place]) * (place % 2 === 1 ? 2 : 1);
    sum += digit > 9 ? digit - 9 : digit;
  }
  return sum % 10 === 0;
}

const CARD_NUMBER =
  /^(?:4(?:\d{12}|\d{15}|\d{18})|(?:5[1-5]|2[2-7])\d{14}|3[47]\d{13}|3[0689]\d{12}|(?:35|6\d)\d{14,17})$/;
const isCard = (digits: string): boolean => CARD_NUMBER.test(digits) && passesLuhn(digits);

/** ISO 13616: with its first four characters moved to the end, the number leaves 1 when divided by 97. */
function isIban(iban: string): boolean {
  let remainder = 0;
  for (const character of iban.slice(4) + iban.slice(0, 4)) {
    const value = Number.parseInt(character, 36);
    remainder = (remainder * (value > 9 ? 100 : 10) + value) % 97;
  }
  return iban.length >= 15 && remainder === 1;
}

/** GB 11643: the digits, weighted by powers of two, leave 1 when divided by 11. `X` is ten. */
function isChineseId(id: string): boolean {
  let remainder = 0;
  for (const character of id) remainder = (remainder * 2 + (/x/i.test(character) ? 10 : Number(character))) % 11;
  return remainder === 1;
}

interface Format {
  readonly kind: Kind;
  readonly pattern: RegExp;
  /** Is given the match without its spaces and dashes. */
  readonly check?: (compact: string) => boolean;
}

/** Not part of a longer word, hash, UUID or decimal number. */
const alone = (pattern: RegExp): RegExp =>
  new RegExp(String.raw`(?<![A-Za-z\d](?<!\\[nrt])|\d\.)(?:${pattern.source})(?![A-Za-z\d]|\.\d)`, 'g');

const formats = (): Format[] => [
  {
    kind: 'national-id',
    pattern: alone(/[1-8]\d{5}(?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01])\d{3}[\dXx]/),
    check: isChineseId,
  },
  {
    kind: 'card',
    pattern: alone(/[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}(?:[ -]\d{3})?|[ -]\d{6}[ -]\d{4,5})/),
    check: isCard,
  },
  {
    kind: 'iban',
    pattern: alone(/[A-Z]{2}\d\d(?: ?[A-Z\d]{4}){2,7}(?: ?[A-Z\d]{1,3})?|[a-z]{2}\d\d[a-z]{0,4}\d{10,26}/),
    check: isIban,
  },
  {
    kind: 'phone',
    pattern: alone(/(?:(?:\+|00)?86[ -]?)?1[3-9]\d(?:\d{8}|[ -]\d{4}[ -]\d{4})|0[1-9]\d{1,2}-[2-9]\d{6,7}/),
  },
  { kind: 'phone', pattern: alone(/\([2-9]\d\d\) ?[2-9]\d\d-\d{4}/) },
  {
    kind: 'phone',
    pattern: alone(/\+[1-9]\d{0,2}[ -]?(?:\(\d{1,4}\)[ -]?)?\d(?:[ -]?\d){6,11}/),
    check: (n) => n.length > 10,
  },
];

let compiled: Format[] | undefined;

/** The longest start of a match that passes the check: a last group may belong to what follows, such as a card's code. */
function checkedLength(match: string, check: Format['check']): number {
  for (let end = match.length; end >= SHORTEST; end = match.lastIndexOf(' ', end - 1)) {
    if (!check || check(match.slice(0, end).replace(/[ -]/g, ''))) return end;
  }
  return 0;
}

/** Adds the card, IBAN, Chinese ID and phone numbers in a text to `spans`. */
export function findPersonalData(given: string, spans: Span[]): void {
  if (given.length < SHORTEST || !CANDIDATE.test(given)) return;
  // Chinese keyboards type full-width digits.
  const text = given.replace(/[０-９]/g, (digit) => digit.normalize('NFKC'));
  compiled ??= formats();
  for (const { kind, pattern, check } of compiled) {
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const length = checkedLength(match[0], check);
      if (length > 0) spans.push({ start: match.index, end: match.index + length, kind });
      pattern.lastIndex = match.index + Math.max(length, 1);
    }
  }
}
