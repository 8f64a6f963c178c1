const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
/** Compiling `HIDDEN` takes a short-lived process longer than all its uses. */
const PRINTABLE_ASCII = /^[ -~]*$/;

const spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Outside text for a person to read on one line: control and invisible characters are spelt out. */
export const visible = (text: string): string => (PRINTABLE_ASCII.test(text) ? text : text.replace(HIDDEN, spell));

/** The same, keeping line breaks and tabs. */
export const visibleLines = (text: string): string =>
  text.replace(HIDDEN, (character) => (character === '\n' || character === '\t' ? character : spell(character)));

/** Each UTF-16 unit as JSON escapes it, such as `\u00e9`. */
export const jsonEscaped = (text: string): string =>
  text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
