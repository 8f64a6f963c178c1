import { LRUCache } from 'lru-cache';
import { GateError } from '../../base/errors.js';
import type { OpenGate } from '../../gate/api.js';
import type { DoorRecords, WithDoorRecords } from '../../gate/door-records.js';
import type { Session } from '../../gate/session-api.js';
import { Door } from '../adapters/common/door.js';
import type { CallEntry } from '../adapters/model-api/loop.js';
import type { Api, Entry } from './apis/api.js';
import type { RequestHistory, Result, Step } from './history.js';
import type { Json } from './json.js';
import { argumentsOf } from './judge.js';
import { isMachineText } from './machine-text.js';

const MOST_SHOWN_CHARACTERS = 32 * 1024 * 1024;
const SHOWN_MS = 600_000;

/** Screened results by policy. A history comes again with every request, and screening it anew gives the same text. */
const shownUnder = new WeakMap<object, LRUCache<string, string>>();

function shownTexts({ policy }: OpenGate): LRUCache<string, string> {
  const sizeCalculation = (text: string, key: string): number => text.length + key.length;
  const cache =
    shownUnder.get(policy) ?? new LRUCache({ maxSize: MOST_SHOWN_CHARACTERS, sizeCalculation, ttl: SHOWN_MS });
  shownUnder.set(policy, cache);
  return cache;
}

/** What passed between the gate and the model in place of the one reply that the program got. */
export interface Transcript {
  readonly value: readonly Json[];
  /** By call id: what the model must read beside that call's result. */
  readonly text: Readonly<Record<string, string>>;
}

export interface Reading {
  readonly api: Api;
  readonly history: RequestHistory;
  /** Calls that are in the history which the upstream keeps. */
  readonly earlierCalls: readonly CallEntry[];
  /** What else the model reads, or has read, that is not in the history. */
  readonly outside: readonly string[];
  readonly vouches: boolean;
  readonly isRetry: boolean;
}

/** One session as the proxy uses it. All that it caches is written once, before the program can send it back. */
export class Conversation {
  readonly door: Door;
  readonly #transcripts = new Map<string, Transcript | undefined>();

  constructor(
    private readonly gate: OpenGate,
    readonly session: Session,
    private readonly records: WithDoorRecords,
    /** The first session of the conversation's line, under which transcripts are kept. */
    readonly root: string,
  ) {
    this.door = new Door(session, {});
  }

  /** Tells the session what is new in the history. */
  async read({ history, outside, vouches, isRetry }: Reading): Promise<void> {
    const { steps, digests } = history;
    // An id alone does not name a result: some upstreams give every call the same one.
    const idOf = (result: Result): string => digests.get(result) ?? result.id;
    const entries: Entry[] = outside.map((source) => ({ is: 'outside', source, text: '' }));
    const [tools, listed] = [new Map<string, string>(), new Set<string>()];
    for (const step of steps) {
      for (const entry of step.entries) {
        if (entry.is === 'call') tools.set(entry.id, entry.tool);
        else if (entry.is !== 'result') entries.push(entry);
        else if (!listed.has(idOf(entry))) {
          const id = idOf(entry);
          listed.add(id);
          entries.push({ is: 'call', id, tool: tools.get(entry.id) ?? 'an earlier tool', args: {} }, { ...entry, id });
        }
      }
    }
    await this.#report(history.latestResults, idOf, tools);
    const notByUser = (texts: readonly string[]) =>
      this.records((records) => texts.filter((text) => isMachineText(records, text)));
    await this.door.read(entries, { asking: !isRetry, vouches, notByUser });
  }

  /** The history as the model is to read it. */
  async items({ api, history, earlierCalls }: Pick<Reading, 'api' | 'history' | 'earlierCalls'>): Promise<Json[]> {
    await this.#loadTranscripts(history.steps);
    const cache = shownTexts(this.gate);
    const items: Json[] = [];
    let open = [...earlierCalls];
    let transcript: Transcript | undefined;
    for (const { items: given, entries, reply } of history.steps) {
      if (reply) {
        open = entries.filter((entry) => entry.is === 'call');
        transcript = this.#transcripts.get(reply.place);
        // An erasure leaves a transcript empty.
        items.push(...(transcript?.value.length ? transcript.value : given));
        continue;
      }
      const texts: string[] = [];
      for (const entry of entries) {
        if (entry.is !== 'result') continue;
        const at = open.findIndex(({ id }) => id === entry.id);
        const [call] = at < 0 ? [] : open.splice(at, 1);
        const key = `${this.root}:${call?.tool}:${history.digests.get(entry)}`;
        let text = cache.get(key);
        if (text === undefined) {
          text = await this.session.show({ tool: call?.tool ?? '', args: call && argumentsOf(call) }, entry.value);
          cache.set(key, text);
        }
        const notice = transcript && Object.hasOwn(transcript.text, entry.id) && transcript.text[entry.id];
        texts.push(notice ? `${notice}\n${text}` : text);
      }
      for (const item of given) items.push(texts.length > 0 ? api.withResults(item, () => texts.shift() ?? '') : item);
    }
    return items;
  }

  noteCleared(records: DoorRecords, calls: readonly { id: string; callId: string }[]): void {
    for (const { id } of calls) {
      const callIds = calls.flatMap((call) => (call.id === id ? call.callId : []));
      records.set(this.#clearedName(id), callIds, this.session.id);
    }
  }

  noteTranscript(records: DoorRecords, place: string, transcript: Transcript): void {
    records.set(`transcript:${this.root}:${place}`, transcript, this.session.id);
    this.#transcripts.delete(place);
  }

  #clearedName(id: string): string {
    return `cleared:${this.session.id}:${id}`;
  }

  /** Finishes the calls that these results answer. Any other result is left to be read as outside content. */
  async #report(
    results: readonly Result[],
    idOf: (result: Result) => string,
    tools: ReadonlyMap<string, string>,
  ): Promise<void> {
    if (results.length === 0) return;
    const cleared = await this.records((records) =>
      results.map(({ id }) => records.get<string[]>(this.#clearedName(id))),
    );
    const report = async (result: Result, index: number): Promise<void> => {
      const callId = cleared[index]?.[results.slice(0, index).filter(({ id }) => id === result.id).length];
      if (!callId) return;
      const ending = result.failed ? { error: String(result.value) } : { result: result.value };
      const call = { tool: tools.get(result.id) ?? '' };
      const outcome = await this.session.after({ callId, call, ...ending }).catch((error: unknown) => {
        if (!(error instanceof GateError && error.code === 'not_found')) throw error;
      });
      if (!outcome) return;
      // The model must not read a result that the log does not have.
      if (outcome.status === 'denied' || outcome.status === 'uncertain')
        throw new GateError('store_unavailable', outcome.text);
      await Promise.all([
        this.door.history.noteResult({ id: idOf(result), repeat: 0 }),
        this.records((records) => records.delete(this.#clearedName(result.id))),
      ]);
    };
    await Promise.all(results.map(report));
  }

  async #loadTranscripts(steps: readonly Step[]): Promise<void> {
    const places: string[] = [];
    for (const { reply } of steps) if (reply && !this.#transcripts.has(reply.place)) places.push(reply.place);
    if (places.length === 0) return;
    const found = await this.records((records) =>
      places.map((place) => records.get<Transcript>(`transcript:${this.root}:${place}`)),
    );
    for (const [index, place] of places.entries()) this.#transcripts.set(place, found[index]);
  }
}
