import { notJudged } from '../errors.js';
import { type Json, parse } from '../json.js';
import { event, type Relay } from './api.js';

const ENDINGS = ['response.completed', 'response.incomplete', 'response.failed'];

export const isCall = ({ type }: Json): boolean => type === 'function_call' || type === 'custom_tool_call';

/** Another item that asks the program to act, such as `shell_call`, passes only if its tool was offered, and so is `unguarded`. */
export function checkOffered(item: Json, { tools }: Json): void {
  // A call with a namespace is judged as that namespace, but a program may go by its name alone.
  const { name, namespace } = item;
  const isItsNamespace = (tool: Json): boolean => tool.type === 'namespace' && tool.name === namespace;
  if (isCall(item) && (namespace ?? name) !== name && !tools?.some(isItsNamespace))
    throw notJudged(`a call in the namespace \`${namespace}\`, which was not offered,`);
  const [, family] = /^(.+)_(?:call|approval_request)$/.exec(item.type) ?? [];
  if (!family || isCall(item) || !(item.call_id || item.type === 'mcp_approval_request')) return;
  if (!tools?.some(({ type }: Json) => type.startsWith(family))) throw notJudged(`the model's \`${item.type}\``);
}

/** The events that would have streamed a whole item. */
function itemEvents(item: Json, output_index: number): Json[] {
  const at = { item_id: item.id, output_index };
  const streamed = (name: string, field: string, text: string, more: Json = {}): Json[] => [
    { type: `response.${name}.delta`, ...at, ...more, delta: text },
    { type: `response.${name}.done`, ...at, ...more, [field]: text },
  ];
  const partEvents = (part: Json, content_index: number): Json[] => [
    { type: 'response.content_part.added', ...at, content_index, part: { ...part, ...(part.text && { text: '' }) } },
    ...(part.text ? streamed('output_text', 'text', part.text, { content_index, logprobs: [] }) : []),
    { type: 'response.content_part.done', ...at, content_index, part },
  ];
  const [blank, middle = []] =
    item.type === 'function_call'
      ? [{ arguments: '' }, streamed('function_call_arguments', 'arguments', item.arguments, { name: item.name })]
      : item.type === 'custom_tool_call'
        ? [{ input: '' }, streamed('custom_tool_call_input', 'input', item.input)]
        : item.type === 'message'
          ? [{ content: [] }, item.content.flatMap(partEvents)]
          : [];
  return [
    { type: 'response.output_item.added', output_index, item: { ...item, ...blank } },
    ...middle,
    { type: 'response.output_item.done', output_index, item },
  ];
}

export class ResponsesRelay implements Relay {
  #response?: Json;
  /** By the upstream's index. A call has no index in the program's stream yet. */
  #items = new Map<number, { item: Json; shownAt?: number }>();
  #isDone = false;
  #isFirst = true;
  #shown = 0;
  #sent = 0;

  constructor(private readonly request: Json) {}

  take(data: string): string {
    return data === '[DONE]' ? '' : this.#take(parse(data));
  }

  #send(data: Json): string {
    return event({ ...data, sequence_number: this.#sent++ });
  }

  #take(data: Json): string {
    const { type, response, item, output_index: index } = data;
    if (response) {
      this.#response = response;
      this.#isDone = ENDINGS.includes(type);
      const instructions = this.request.instructions ?? null;
      return this.#isFirst && !this.#isDone
        ? this.#send({ ...data, response: { ...response, instructions, output: [] } })
        : '';
    }
    if (item) {
      checkOffered(item, this.request);
      const shownAt = isCall(item) ? undefined : (this.#items.get(index)?.shownAt ?? this.#shown++);
      this.#items.set(index, { item, shownAt });
    }
    if (/^response\.(function_call|custom_tool_call)_/.test(type)) return '';
    if (index === undefined && !item) return this.#send(data);
    const shownAt = this.#items.get(index)?.shownAt;
    return shownAt === undefined ? '' : this.#send({ ...data, output_index: shownAt });
  }

  replay(response: Json): string {
    const created = { type: 'response.created', response: { ...response, status: 'in_progress' } };
    return [created, ...response.output.flatMap(itemEvents)].map((each) => this.#take(each)).join('');
  }

  end(): ReturnType<Relay['end']> {
    const [response, broken] = [this.#response, !this.#isDone];
    const output = response?.output?.length ? response.output : [...this.#items.values()].map(({ item }) => item);
    [this.#response, this.#items, this.#isDone, this.#isFirst] = [undefined, new Map(), false, false];
    return { reply: response && { ...response, output, ...(broken && { status: 'incomplete' }) }, broken };
  }

  finish(response: Json): string {
    const calls = response.output.filter(isCall).flatMap((item: Json) => itemEvents(item, this.#shown++));
    const type = ENDINGS.find((ending) => ending === `response.${response.status}`) ?? ENDINGS[0];
    return [...calls, { type, response }].map((each) => this.#send(each)).join('');
  }
}
