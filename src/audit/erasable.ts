// What an erasure finds in a JSON value, and what it leaves. It knows fields by their names and no kind of record or
// entry, so it also reaches those that are added later.

import { isRecord, mapStrings } from '../base/json.js';
import { wordSet } from '../base/lists.js';
import { jsonEscaped } from '../base/visible.js';
import { redactionMarker } from '../screen/markers.js';
import type { NewEntry } from '../store/types.js';

const ERASED = '[erased]';

/** Who did what, when, and the verdict. Every other field of an erased entry goes. */
const KEPT = wordSet(`category event session parent subject roles agent approver approvers by settledBy credential type
  access tool source server channel callId approvalId verdict effect risk layer code observed as policyHash previousHash
  approverRoles rule grantId answer reach until expiresAt corrected replacedBy durationMs waitedMs tokens`);
/** What else a record needs in order to work. */
const STRUCTURE = wordSet('id tenant state status fingerprint ancestors exposure scope epoch queue');
/** What came from a user, a model or a tool. One such field is about the same person as the next, so all of them go. */
const CONTENT =
  wordSet(`args argDigests value text excerpts context comment rationale message diff cause result notice offers
  readings files`);
/** Never a hash or an id, so a short text is looked for inside it too. */
const READABLE = wordSet('values path paths roots reason');

/** A shorter text turns up by chance in hashes and ids. */
const DISTINCTIVE = 10;
const OPAQUE = /^[\w+/=-]{8,}$/;

const folded = (text: string): string => text.normalize('NFKC').toLowerCase();
const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
const inAscii = (text: string): string => text.replace(/[^ -~]/g, jsonEscaped);

/** A text to look for, in any case, and also as a URL, a form or JSON inside a string spells it. */
export class Needle {
  private readonly spellings: readonly string[];
  private readonly stored: readonly string[];

  constructor(private readonly text: string) {
    const inUrl = encodeURIComponent(text.toWellFormed());
    const all = [text, inJson(text), inAscii(inJson(text)), inUrl, inUrl.replaceAll('%20', '+')];
    this.spellings = [...new Set(all.map(folded))];
    this.stored = this.spellings.map(inJson);
  }

  /** A quick test that passes all JSON that holds the text. */
  mayBeIn(json: string): boolean {
    const text = folded(json);
    return this.stored.some((spelling) => text.includes(spelling));
  }

  isIn(value: string, isReadable: boolean): boolean {
    if (value === ERASED) return false;
    const text = folded(value);
    if (!isReadable && this.text.length < DISTINCTIVE && OPAQUE.test(value)) return this.spellings.includes(text);
    return this.spellings.some((spelling) => text.includes(spelling));
  }
}

/** A call's `facts` say who called. An approval's come from a tool. */
const holdsContent = (name: string, value: unknown): boolean =>
  (name === 'facts' && !(isRecord(value) && 'callId' in value)) ||
  (name === 'reasons' && Array.isArray(value) && typeof value[0] === 'string') ||
  (CONTENT.has(name) && !(name === 'notice' && isRecord(value)));

const isBlank = (value: unknown): boolean =>
  isRecord(value) && value.erased === true && Object.keys(value).length === 1;

/** `data`: somewhere that an erasure clears. `name`: only in a field that stays. */
export function findIn(value: unknown, needle: Needle, name = '', isContent = false): 'data' | 'name' | undefined {
  if (typeof value !== 'object' || value === null) {
    const isText = typeof value === 'string' || (isContent && typeof value === 'number');
    if (!isText || !needle.isIn(String(value), isContent || READABLE.has(name))) return undefined;
    return !isContent && (KEPT.has(name) || STRUCTURE.has(name)) ? 'name' : 'data';
  }
  if (isBlank(value)) return undefined;
  let found: 'name' | undefined;
  for (const [key, item] of Object.entries(value)) {
    const isField = !Array.isArray(value);
    // The gate's own field names are nobody's data, but an argument's name or the key of a map can be.
    if (isField && (isContent || !/^[a-z]\w*$/.test(key)) && needle.isIn(key, isContent)) return 'data';
    const inner = findIn(item, needle, isField ? key : name, isContent || (isField && holdsContent(key, item)));
    if (inner === 'data') return inner;
    found ??= inner;
  }
  return found;
}

/** A record with no content and no string that holds the text. Each field keeps its type. */
export function scrubbed(value: unknown, needle: Needle | undefined, name = ''): unknown {
  if (holdsContent(name, value)) {
    if (isRecord(value)) return { erased: true };
    if (Array.isArray(value)) return [];
    if (typeof value === 'number') return needle?.isIn(String(value), true) ? 0 : value;
    return mapStrings(value, () => ERASED);
  }
  // One record holds many grants, so a text takes only the values that hold it, and a subject takes all.
  if (name === 'values' && !needle) return mapStrings(value, () => ERASED);
  if (Array.isArray(value)) return value.map((item) => scrubbed(item, needle, typeof item === 'object' ? '' : name));
  if (!isRecord(value)) return needle && findIn(value, needle, name) === 'data' ? ERASED : value;
  const fields = Object.entries(value).filter(([key]) => !needle || findIn({ [key]: null }, needle) !== 'data');
  return Object.fromEntries(
    fields.map(([key, item]) => [key, item === undefined ? item : scrubbed(item, needle, key)]),
  );
}

const keptFields = (fields: object): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(fields).filter(([name, value]) => KEPT.has(name) && [value].flat().every((item) => !isRecord(item))),
  );

/** What stays of a log entry. */
export function residueOf(entry: NewEntry): NewEntry {
  const reasons = Array.isArray(entry.reasons)
    ? entry.reasons.filter(isRecord).map((reason) => ({ ...keptFields(reason), message: ERASED }))
    : undefined;
  const args = entry.args === undefined ? undefined : redactionMarker('erased');
  return { ...keptFields(entry), category: entry.category, event: entry.event, args, reasons, erased: true };
}

export const hasErasable = (entry: NewEntry): boolean =>
  Object.keys(entry).some((name) => name !== 'salt' && !KEPT.has(name));

/** The values of a record's field, at its top or one or two levels down, leaving out those of who decided. */
export function fieldsNamed(value: unknown, wanted: 'subject' | 'callId', depth = 2): unknown[] {
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([name, item]) => {
    if (name === wanted) return [item];
    return depth === 0 || /^by$|By$/.test(name) || holdsContent(name, item) ? [] : fieldsNamed(item, wanted, depth - 1);
  });
}
