import { UNTRUSTED_NOTICE } from '../../../screen/wrap.js';
import type { HistoryEntry } from '../../adapters/common/history.js';
import { type Block, isText, textOf } from '../../adapters/common/present.js';
import type { CallEntry, Reply, ToolFormat } from '../../adapters/model-api/loop.js';
import { type Json, stringify } from '../json.js';

export type Entry = HistoryEntry & { readonly failed?: boolean };

/** What the model is told of a call that the program never saw. */
export interface Refusal {
  readonly call: CallEntry & { readonly type?: string };
  readonly text: string;
}

/** The checked arguments of each of a reply's calls, as JSON text. Nothing for a call that is left out. */
export type Passed = readonly (string | undefined)[];

/** Joins the upstream's streams for one request into the one stream that the program reads. */
export interface Relay {
  /** Takes the data of an upstream's event, and gives what may be sent at once. */
  take(data: string): string;
  /** The same for a whole reply that came earlier. */
  replay(reply: Json): string;
  /** What the stream held, as a whole reply. `broken` is set if it ended early. The next event starts a new reply. */
  end(): { readonly reply?: Json; readonly broken: boolean };
  /** The calls of the merged reply, and the end of the stream. */
  finish(merged: Json): string;
}

/** One model API's wire format. An item is one element of a request's history. */
export interface Api {
  readonly tools: ToolFormat<Json>;
  /** Names a feature of the request under which calls would go unjudged. */
  unsupported(request: Json): string | undefined;
  /** The provider's own tools that the request turns on outside its `tools`. */
  otherTools(request: Json): string[];
  items(request: Json): Json[];
  /** The text of an item that the model wrote. Nothing for any other item. */
  modelText(item: Json): string | undefined;
  entries(item: Json): Entry[];
  /** The item with the text of each result replaced, in order. */
  withResults(item: Json, next: () => string): Json;
  /** The request for the upstream. */
  write(request: Json, items: readonly Json[], notice: boolean): Json;
  read(reply: Json, request: Json): Reply<Refusal['call']>;
  /** The reply as items of a later request. */
  output(reply: Json, request: Json): Json[];
  refusals(refusals: readonly Refusal[]): Json[];
  /** A reply in the gate's own words, to follow `last`. */
  closing(text: string, last: Json): Json;
  /** What the program gets: all that the replies said, then those calls of the last one that passed. */
  merge(replies: readonly Json[], passed: Passed, request: Json): Json;
  relay(request: Json): Relay;
  /** For an API whose upstream can keep the history. */
  readonly state?: {
    /** Names the history that the request goes on from. */
    continued(request: Json): string | undefined;
    /** The names under which a later request may go on from these replies. */
    names(request: Json, replies: readonly Json[]): string[];
    /** The upstream adds each request and reply to that history by itself. */
    grows(request: Json): boolean;
    /** The request, going on from the reply with this id. */
    after(request: Json, id: string): Json;
  };
}

export const event = (data: Json): string => `event: ${data.type}\ndata: ${stringify(data)}\n\n`;

/** A block that holds its text in another form, as a text block. */
function asText(block: Json | string): Json {
  if (typeof block === 'string') return { type: 'text', text: block };
  const { type, title, context, source, content, cache_control } = block;
  const isDocument = type === 'document' && (source?.type === 'text' || source?.type === 'content');
  if (!isDocument && type !== 'search_result') return block;
  const parts = isDocument ? [context, source.data ?? textOf(source.content)] : [source, textOf(content)];
  return { type: 'text', text: [title, ...parts].filter(Boolean).join('\n'), cache_control };
}

const blocksIn = (content: Json[]): Block[] => content.map(asText) as Block[];

/** All the text in a result's content. */
export const resultText = (content: string | Json[] | undefined): string =>
  textOf(Array.isArray(content) ? blocksIn(content) : content);

/** A result's content with one text in place of all its texts. Images and other blocks stay. */
export function withText(given: unknown, text: string): unknown {
  if (!Array.isArray(given)) return text;
  const content = blocksIn(given);
  const last = content.findLast(isText);
  return content.flatMap((block) => (block === last ? { ...block, text } : isText(block) ? [] : block));
}

/** A system prompt with the notice at its end, where it leaves a cached start as it is. */
export function withNotice(prompt: unknown): unknown {
  if (Array.isArray(prompt)) return [...prompt, { type: 'text', text: UNTRUSTED_NOTICE }];
  return prompt ? `${prompt}\n\n${UNTRUSTED_NOTICE}` : UNTRUSTED_NOTICE;
}

/** A request's system prompts, wherever its API has them. */
export function promptOf(api: Api, request: Json): string {
  const listed = api.items(request).filter(({ role }) => role === 'system' || role === 'developer');
  return [request.system, request.instructions, ...listed.map(({ content }) => content)].map(joinedText).join('\n');
}

/** The text that a reader of the stream has put together. */
export const joinedText = (content: unknown): string =>
  Array.isArray(content) ? content.map((block) => (isText(block) ? block.text : '')).join('') : String(content ?? '');
