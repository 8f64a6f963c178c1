import { sha256 } from '../../../base/digest.js';
import type { Session } from '../../../gate/session-api.js';
import { presentText } from '../../../screen/present-text.js';
import { type Block, isText, textOf } from './present.js';

/** A framework's messages, cut down to what the gate must know of them. */
export type HistoryEntry =
  | { readonly is: 'user'; readonly text: string; readonly id?: string }
  | { readonly is: 'call'; readonly id: string; readonly tool: string; readonly args: unknown }
  /** With no `value`, the framework made it up itself and nothing came from outside. */
  | { readonly is: 'result'; readonly id: string; readonly value: unknown }
  /** Other content that the user did not write. */
  | { readonly is: 'outside'; readonly source: string; readonly text: string };

/** A call in a conversation. */
export interface HostCall {
  /** The framework's id. */
  readonly id: string | undefined;
  /** How many earlier calls had that id: some endpoints number their calls afresh in every reply. */
  readonly repeat: number;
  readonly tool: string;
  readonly args: unknown;
}

/** Builds a new call, with its `repeat` counted from the history that was read. */
export type CallLocator = (id: string | undefined, tool: string, args: unknown) => HostCall;

/** Only what the user typed vouches. An attachment may be anyone's work. */
export function userEntries(content: string | readonly Block[], id?: string): HistoryEntry[] {
  const said: HistoryEntry = { is: 'user', text: textOf(content), id };
  const hasAttachment = typeof content !== 'string' && !content.every(isText);
  return hasAttachment ? [{ is: 'outside', source: 'an attachment', text: '' }, said] : [said];
}

const MAX_ID_LENGTH = 200;
/** How long notes are cached. No session expires this soon after its last use. */
const NOTES_CACHE_MS = 60_000;
const SEEN = 'seen';

export function callKeyOf({ id = '', repeat }: Pick<HostCall, 'id' | 'repeat'>): string {
  return `${id.length > MAX_ID_LENGTH ? sha256(id) : id.toWellFormed()}#${repeat}`;
}

const resultKey = (call: Pick<HostCall, 'id' | 'repeat'>): string => `result:${callKeyOf(call)}`;
const trustedMark = (tool: string): string => `trusted:${tool}`;

interface KeyedEntry {
  readonly key: string;
  readonly entry: Exclude<HistoryEntry, { is: 'call' }>;
  readonly call?: HostCall;
}

/** Gives each entry a key that is stable across requests. */
function keyed(entries: readonly HistoryEntry[]): { items: KeyedEntry[]; place: CallLocator } {
  const calls = new Map<string, Extract<HistoryEntry, { is: 'call' }>>();
  const results = new Map<string | undefined, number>();
  const texts = new Map<string, number>();
  const place: CallLocator = (id, tool, args) => ({ id, repeat: results.get(id) ?? 0, tool, args });
  const items: KeyedEntry[] = [];
  for (const entry of entries) {
    if (entry.is === 'call') {
      calls.set(entry.id, entry);
    } else if (entry.is === 'result') {
      const made = calls.get(entry.id);
      const call = place(entry.id, made?.tool ?? 'an earlier tool', made?.args);
      results.set(entry.id, call.repeat + 1);
      items.push({ key: resultKey(call), entry, call });
    } else {
      const name = `${entry.is}:${sha256(`${entry.is === 'user' ? entry.id : entry.source}:${entry.text}`)}`;
      const repeat = texts.get(name) ?? 0;
      texts.set(name, repeat + 1);
      items.push({ key: `${name}#${repeat}`, entry });
    }
  }
  return { items, place };
}

export interface StepInfo {
  /** The model is about to be asked, which happens once for each step. */
  readonly asking?: boolean;
  /** User messages for which a turn has already been started. */
  readonly told?: readonly string[];
  /** With `false`, a user message starts a turn and is outside text. */
  readonly vouches?: boolean;
  /** Picks the new user messages that the user did not write. They start no turn, and are outside text. */
  readonly notByUser?: (texts: readonly string[]) => Promise<readonly string[]>;
}

export interface ReadOptions extends StepInfo {
  /** Whether user messages are the user's own. */
  readonly turns: boolean;
  /** Told of the calls whose results the gate did not give. */
  readonly onUnguardedResults: (calls: readonly HostCall[]) => Promise<void>;
}

/** Tells a session what is new in its conversation. What it has been told is kept in the store, so a restart repeats nothing. */
export class History {
  #notes = new Map<string, string>();
  #since = 0;

  constructor(readonly session: Session) {}

  async read(
    entries: readonly HistoryEntry[],
    { turns, asking, told = [], vouches = true, notByUser, onUnguardedResults }: ReadOptions,
  ): Promise<CallLocator> {
    const { items, place } = keyed(entries);
    const notes = await this.#loadNotes(items.map(({ key }) => key));
    const last = entries.at(-1);
    // A trimmed history hides that a message was repeated, so a last user message with no id always starts a turn.
    const opening = asking && last?.is === 'user' && last.id === undefined ? last : undefined;
    const unseen = items.filter(({ key, entry }) => !notes.has(key) || entry === opening);
    if (unseen.length === 0) return place;

    const said = unseen.flatMap(({ entry }) => (entry.is === 'user' && !told.includes(entry.text) ? entry.text : []));
    const foreign = said.length > 0 ? ((await notByUser?.(said)) ?? []) : [];
    // Newest first, since top-K ranks tools by the start of the text.
    const own = said.filter((text) => !foreign.includes(text)).reverse();
    if (turns && own.length > 0) await this.session.turn(own.join('\n'), { fromUser: vouches });
    const source = 'a user message that the user may not have written';
    await Promise.all([
      ...unseen.map((item) => this.#observe(item)),
      ...(vouches ? foreign : said).map((value) => this.session.observe({ source, value })),
    ]);
    await onUnguardedResults(unseen.flatMap(({ call }) => call ?? []));
    await this.#saveNotes(unseen.map(({ key }) => [key, SEEN]));
    return place;
  }

  /** The gate has screened this call's result already, so it is skipped when it appears in the history. */
  noteResult(call: Pick<HostCall, 'id' | 'repeat'>, trustedTool?: string): Promise<void> {
    return this.#saveNotes([[resultKey(call), trustedTool === undefined ? SEEN : trustedMark(trustedTool)]]);
  }

  async gaveTrusted(id: string, tool: string): Promise<boolean> {
    const key = resultKey({ id, repeat: 0 });
    return (await this.#loadNotes([key])).get(key) === trustedMark(tool);
  }

  async #observe({ entry, call }: KeyedEntry): Promise<void> {
    if (entry.is === 'outside') await this.session.observe({ source: entry.source, value: entry.text });
    if (entry.is === 'result' && call && entry.value !== undefined)
      await this.session.observe({ source: call.tool, value: entry.value, present: presentText });
  }

  async #loadNotes(keys: readonly string[]): Promise<ReadonlyMap<string, string>> {
    if (Date.now() - this.#since > NOTES_CACHE_MS) [this.#notes, this.#since] = [new Map(), Date.now()];
    const notes = this.#notes;
    const unknown = keys.filter((key) => !notes.has(key));
    const stored = unknown.length > 0 ? await this.session.notes.get(unknown) : [];
    for (const [index, text] of stored.entries()) if (text !== undefined) notes.set(unknown[index] as string, text);
    return notes;
  }

  async #saveNotes(entries: readonly (readonly [string, string])[]): Promise<void> {
    await this.session.notes.set(entries);
    for (const [key, text] of entries) this.#notes.set(key, text);
  }
}
