import { type Json, parse, stringify } from '../json.js';
import { event, type Relay } from './api.js';

export const isCall = ({ type }: Json): boolean => type === 'tool_use';

/** The events that would have streamed a whole block. */
function blockEvents(block: Json, index: number): Json[] {
  const [blank, delta] =
    block.type === 'text'
      ? [{ text: '' }, { type: 'text_delta', text: block.text }]
      : block.type === 'thinking'
        ? [{ thinking: '' }, { type: 'thinking_delta', thinking: block.thinking }]
        : isCall(block)
          ? [{ input: {} }, { type: 'input_json_delta', partial_json: stringify(block.input) }]
          : [];
  return [
    { type: 'content_block_start', index, content_block: { ...block, ...blank } },
    ...(delta ? [{ type: 'content_block_delta', index, delta }] : []),
    { type: 'content_block_stop', index },
  ];
}

interface OpenBlock {
  readonly block: Json;
  /** Its index in the program's stream. A call has none yet. */
  readonly shownAt?: number;
  json: string;
}

function add(open: OpenBlock, { type: _type, partial_json, citation, ...pieces }: Json): void {
  const { block } = open;
  open.json += partial_json ?? '';
  if (citation) block.citations = [...(block.citations ?? []), citation];
  for (const [key, piece] of Object.entries(pieces))
    if (typeof piece === 'string') block[key] = key === 'signature' ? piece : (block[key] ?? '') + piece;
}

/** Input that does not parse stays text, which the gate refuses. */
function wholeBlock({ block, json }: OpenBlock): Json {
  try {
    return json ? { ...block, input: parse(json) } : block;
  } catch {
    return { ...block, input: json };
  }
}

export class MessagesRelay implements Relay {
  #message?: Json;
  #blocks = new Map<number, OpenBlock>();
  #isDone = false;
  #hasStarted = false;
  #shown = 0;
  /** The last `message_delta`, whose other fields the program gets too. */
  #ending: Json = {};

  take(data: string): string {
    return this.#take(parse(data));
  }

  #take(data: Json): string {
    const { type, index } = data;
    if (type === 'message_start') return this.#start(data);
    if (type === 'message_delta') {
      const counts = Object.entries(data.usage ?? {}).filter(([, count]) => count !== null);
      const usage = { ...this.#message?.usage, ...Object.fromEntries(counts) };
      this.#message = { ...this.#message, ...data.delta, usage };
      this.#ending = data;
      return '';
    }
    if (type === 'message_stop') {
      this.#isDone = true;
      return '';
    }
    if (!type.startsWith('content_block_')) return event(data);
    if (type === 'content_block_start') {
      const block = { ...data.content_block };
      this.#blocks.set(index, { block, json: '', shownAt: isCall(block) ? undefined : this.#shown++ });
    }
    const open = this.#blocks.get(index);
    if (open && data.delta) add(open, data.delta);
    return open?.shownAt === undefined ? '' : event({ ...data, index: open.shownAt });
  }

  /** A message may start with blocks already in it. */
  #start({ message, ...data }: Json): string {
    const start = this.#hasStarted ? '' : event({ ...data, message: { ...message, content: [], stop_reason: null } });
    this.#hasStarted = true;
    this.#message = message;
    const events: Json[] = (message.content ?? []).flatMap(blockEvents);
    return start + events.map((each) => this.#take(each)).join('');
  }

  replay(message: Json): string {
    return this.#start({ type: 'message_start', message });
  }

  end(): ReturnType<Relay['end']> {
    const broken = !this.#isDone;
    const content = [...this.#blocks.values()].map(wholeBlock);
    const reply = this.#message && { ...this.#message, content, ...(broken && { stop_reason: null }) };
    [this.#message, this.#blocks, this.#isDone] = [undefined, new Map(), false];
    return { reply, broken };
  }

  finish({ content, stop_reason, stop_sequence = null, usage }: Json): string {
    const calls = content.filter(isCall).flatMap((block: Json) => blockEvents(block, this.#shown++));
    const delta = { ...this.#ending.delta, stop_reason, stop_sequence };
    return [...calls, { ...this.#ending, type: 'message_delta', delta, usage }, { type: 'message_stop' }]
      .map(event)
      .join('');
  }
}
