// Forms of SQLite and MySQL that the parser does not know, each with a known one that touches the same things.

const SPELLINGS: readonly (readonly [form: RegExp, known: string])[] = [
  [/(?<= AS)(?: NOT)? MATERIALIZED(?= \()/, ''],
  [/ CROSS(?= JOIN )/, ''],
  [/ ISNULL\b(?! \()/, ' IS NULL'],
  [/ LOCK IN SHARE MODE\b/, ' FOR SHARE'],
  [/ EXCLUDE (?:NO OTHERS|CURRENT ROW|GROUP|TIES)(?= \))/, ''],
  [/ (?:CHARACTER SET|CHARSET)(?<= AS CHAR(?: \( \d+ \))? [A-Z ]{7,13}) \w+(?= \))/, ''],
  [/(?<= INTERVAL (?:'[^']*'|\d+)) (?:YEAR|DAY|HOUR|MINUTE|SECOND)_\w+/, ' DAY'],
  [/(?<=\)) ON CONFLICT (?:ROLLBACK|ABORT|FAIL|IGNORE|REPLACE)\b/, ''],
  [/(?<=^(?:UPDATE|DELETE))(?: (?:LOW_PRIORITY|IGNORE)\b)+/, ''],
  [/ ,(?<=^UPDATE(?: (?!SET )[^\s()]+){1,40})/, ' JOIN'],
  [/ AS(?<=^INSERT(?: OR \w+)? INTO \S+ AS) \w+/, ''],
  [/ ORDER BY(?: (?!IN )[\w`,.]+){1,40}(?= LIMIT \d+$)(?<=^UPDATE .*)/, ''],
  [/ RENAME (?:INDEX|KEY)\b/, ' RENAME COLUMN'],
];

const QUOTED = /'[^']*'|`[^`]*`/;
const ANY_FORM = new RegExp(
  [QUOTED, ...SPELLINGS.map(([form]) => form)].map(({ source }) => `(${source})`).join('|'),
  'gis',
);

/** `rendered` has one space between tokens, and no quote inside quotes. */
export const respelt = (rendered: string): string =>
  rendered.replace(ANY_FORM, (_, quoted, ...forms) => quoted ?? SPELLINGS[forms.findIndex(Boolean)]?.[1]);
