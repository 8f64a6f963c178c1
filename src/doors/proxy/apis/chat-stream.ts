import { type Json, parse, stringify } from '../json.js';
import type { Relay } from './api.js';

/** Stands between the texts of two replies. */
export const PARAGRAPH = '\n\n';

const chunkOf = (data: Json): string => `data: ${stringify(data)}\n\n`;

export function withoutCalls({ tool_calls: _calls, function_call: _call, ...rest }: Json = {}): Json {
  return rest;
}

/** Texts and lists come in pieces. An id, a type, a name and a role come whole, and some upstreams repeat them. */
function append(whole: Json, delta: Json): void {
  for (const [key, piece] of Object.entries(delta)) {
    if (piece === null || piece === undefined || key === '__proto__') continue;
    if (key === 'id' || key === 'type' || key === 'name' || key === 'role') whole[key] ||= piece;
    else if (typeof piece === 'string') whole[key] = (whole[key] ?? '') + piece;
    else if (Array.isArray(piece) && whole[key]) for (const part of piece) whole[key].push(part);
    else if (Array.isArray(piece)) whole[key] = [...piece];
    else if (typeof piece !== 'object') whole[key] = piece;
    else if (Object.hasOwn(whole, key)) append(whole[key], piece);
    else whole[key] = { ...piece };
  }
}

class Round {
  readonly message: Json = { role: 'assistant', content: null };
  readonly calls: Json[] = [];
  readonly #byIndex = new Map<unknown, Json>();
  head?: Json;
  usage?: Json;
  reason: string | null = null;
  isDone = false;
  hasFailed = false;

  add({ delta, finish_reason }: Json): void {
    this.reason = finish_reason || this.reason;
    append(this.message, withoutCalls(delta ?? {}));
    for (const { index, ...piece } of delta?.tool_calls ?? []) {
      let call = this.#byIndex.get(index);
      // Some upstreams give every call the same index, or none.
      if (!call || (piece.id && call.id && piece.id !== call.id)) {
        call = {};
        this.calls.push(call);
        this.#byIndex.set(index, call);
      }
      append(call, piece);
    }
  }
}

export class ChatRelay implements Relay {
  #round = new Round();
  /** The first chunk without its choices. The program's stream keeps its id. */
  #head?: Json;
  #isFirst = true;
  #hasText = false;

  constructor(private wantsUsage: boolean) {}

  take(data: string): string {
    const round = this.#round;
    if (data === '[DONE]') {
      round.isDone = true;
      return '';
    }
    const { choices, usage, ...head } = parse(data);
    if (head.error) {
      round.hasFailed = true;
      return chunkOf(head);
    }
    round.usage = usage ?? round.usage;
    if (!choices?.length) return usage || !this.#isFirst ? '' : chunkOf({ ...head, choices });
    this.wantsUsage ||= Boolean(usage);
    round.head ??= head;
    this.#head ??= head;
    const shown = choices.flatMap((choice: Json) => this.#shown(choice));
    return shown.length > 0 ? chunkOf({ ...head, id: this.#head.id, choices: shown }) : '';
  }

  #shown({ message: _message, ...choice }: Json): Json[] {
    const delta = withoutCalls(choice.delta ?? {});
    if (choice.index) return [{ ...choice, delta }];
    const opensText = delta.content && !this.#round.message.content;
    this.#round.add(choice);
    if (opensText && this.#hasText) delta.content = PARAGRAPH + delta.content;
    this.#hasText ||= Boolean(opensText);
    if (!this.#isFirst) delete delta.role;
    const isEmpty = Object.values(delta).every((value) => value === null || value === '');
    return isEmpty ? [] : [{ ...choice, delta, finish_reason: null }];
  }

  replay({ choices: [{ message }], usage: _usage, ...head }: Json): string {
    return this.take(stringify({ ...head, object: 'chat.completion.chunk', choices: [{ index: 0, delta: message }] }));
  }

  end(): ReturnType<Relay['end']> {
    const { head, message, calls, usage, reason, isDone, hasFailed } = this.#round;
    this.#round = new Round();
    this.#isFirst = false;
    if (calls.length > 0) message.tool_calls = calls.map((call) => ({ type: 'function', ...call }));
    const broken = hasFailed || !(isDone || reason);
    const choices = [{ index: 0, message, finish_reason: broken ? null : reason }];
    return { reply: head && { ...head, choices, usage }, broken };
  }

  finish({ choices: [{ message, finish_reason }], usage }: Json): string {
    const chunk = (delta: Json, reason: string | null): string =>
      chunkOf({ ...this.#head, choices: [{ index: 0, delta, finish_reason: reason }] });
    return [
      ...(message.tool_calls ?? []).map((call: Json, index: number) =>
        chunk({ tool_calls: [{ index, ...call }] }, null),
      ),
      chunk({}, finish_reason),
      this.wantsUsage && usage ? chunkOf({ ...this.#head, choices: [], usage }) : '',
      'data: [DONE]\n\n',
    ].join('');
  }
}
