import { createHash, type Hash } from 'node:crypto';
import { sha256 } from '../../base/digest.js';
import { parsedJson } from '../../base/json.js';
import type { CallEntry } from '../adapters/model-api/loop.js';
import type { Api, Entry } from './apis/api.js';
import { argumentsText, type Json } from './json.js';

/** One reply of the model, which may be several items, or one item of the program's. */
export interface Step {
  readonly items: Json[];
  readonly entries: Entry[];
  /** Both are set for a reply. */
  text?: string;
  reply?: ReplyMarks;
}

/** What a reply is known by when it comes back in a history. Frameworks rewrite all else. */
export interface ReplyMarks {
  /** Its calls' ids and tools or, if it made none, its text. */
  readonly tag: string;
  /** The same with its arguments and the step before it, and how often these came earlier in the history. */
  readonly place: string;
  readonly hasCalls: boolean;
}

export type Result = Extract<Entry, { is: 'result' }>;

const isCall = (entry: Entry): entry is CallEntry => entry.is === 'call';

function contentOf(entry: Entry): string {
  if (entry.is === 'call') return '';
  return entry.is === 'result' ? `${entry.id}\0${entry.value}` : entry.text;
}

/** Without the spacing and escapes in which frameworks differ. */
const plainArguments = ({ args }: CallEntry): string =>
  typeof args === 'string' ? JSON.stringify(parsedJson(args) ?? args) : argumentsText(args);

/** A request's history, with the digests by which its conversation is found. System prompts are no part of them. */
export class RequestHistory {
  readonly steps: Step[] = [];
  /** The digest of each result, with its id. */
  readonly digests = new Map<Entry, string>();
  readonly userTexts: string[] = [];
  /** The results that came after the last reply. */
  readonly latestResults: Result[];
  /** Of everything up to the end of the last reply. */
  readonly anchor?: string;
  /** Of everything. */
  readonly digest: string;
  readonly #hash: Hash;
  readonly #repeats = new Map<string, number>();
  #previous = '';

  /** `start` names the history that the upstream keeps, if the request goes on from one. */
  constructor(
    private readonly api: Api,
    items: readonly Json[],
    start = '',
  ) {
    for (const item of items) {
      const [text, last] = [api.modelText(item), this.steps.at(-1)];
      const step: Step = text !== undefined && last?.text !== undefined ? last : { items: [], entries: [] };
      if (step !== last) this.steps.push(step);
      if (text !== undefined) step.text = (step.text ?? '') + text;
      step.items.push(item);
      for (const entry of api.entries(item)) {
        step.entries.push(entry);
        if (entry.is === 'user') this.userTexts.push(entry.text);
      }
    }
    const lastAt = this.steps.findLastIndex(({ text }) => text !== undefined);
    const latest = this.steps.slice(lastAt + 1).flatMap(({ entries }) => entries);
    this.latestResults = latest.filter((entry) => entry.is === 'result');
    this.#hash = createHash('sha256').update(start);
    let chain = '';
    for (const step of this.steps) {
      if (step.text !== undefined) step.reply = this.#marksOf(step.entries, step.text, true);
      else if (step.entries.length > 0) this.#previous = step.entries.map((entry) => this.#digestOf(entry)).join('');
      else continue;
      chain += step.reply?.tag ?? this.#previous;
      if (step !== this.steps[lastAt]) continue;
      this.anchor = this.#hash.update(chain).copy().digest('hex');
      chain = '';
    }
    this.digest = this.#hash.update(chain).copy().digest('hex');
  }

  /** What this history will be known by once the program has added these items of the model's. */
  followedBy(items: readonly Json[]): ReplyMarks & { readonly anchor: string } {
    const text = items.map((item) => this.api.modelText(item) ?? '').join('');
    const marks = this.#marksOf(items.flatMap(this.api.entries), text);
    return { ...marks, anchor: this.#hash.copy().update(marks.tag).digest('hex') };
  }

  #digestOf(entry: Entry): string {
    const digest = sha256(`${entry.is}\0${contentOf(entry)}`);
    if (entry.is === 'result') this.digests.set(entry, digest);
    return digest;
  }

  #marksOf(entries: readonly Entry[], text: string, isPast = false): ReplyMarks {
    const calls = entries.filter(isCall);
    const hasCalls = calls.length > 0;
    const tag = sha256(hasCalls ? calls.map(({ id, tool }) => `${id}\0${tool}`).join('\0') : text.trim());
    const place = sha256(this.#previous + tag + calls.map(plainArguments).join(''));
    const repeat = this.#repeats.get(place) ?? 0;
    if (isPast) this.#repeats.set(place, repeat + 1);
    return { tag, hasCalls, place: repeat > 0 ? `${place}#${repeat}` : place };
  }
}
