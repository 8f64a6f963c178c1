import { LRUCache } from 'lru-cache';

const MOST_CHARACTERS = 16 * 1024 * 1024;

const byText = new LRUCache<string, object>({ maxSize: MOST_CHARACTERS, sizeCalculation: (_, text) => text.length });

/** The same objects for the same text. Schemas are compiled once per object, and a remote host sends its tools again and again. */
export function internedTools<Tools extends object>(text: string, read: (text: string) => Tools): Tools {
  const tools = (byText.get(text) as Tools | undefined) ?? read(text);
  byText.set(text, tools);
  return tools;
}
