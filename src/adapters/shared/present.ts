import { parsedJson } from '../../base/json.js';
import { presentPlainly } from '../../screen/index.js';
import type { Presenter, Screener } from '../../screen/types.js';

/** Frameworks hand over data as JSON text, and labels that name fields must still find them. */
function screenText(text: string, screener: Screener): unknown {
  const data = parsedJson(text);
  if (data === undefined) return screener.value(text);
  const [given, screened] = [JSON.stringify(data), JSON.stringify(screener.value(data))];
  // Writing the data out again would round long ids, so the text stays unless something was taken out of it.
  return given !== text && given === screened ? screener.text(text) : screened;
}

export const present: Presenter = (result, screener) => {
  if (typeof result !== 'string') return presentPlainly(result, screener);
  const value = screenText(result, screener);
  return { text: screener.wrap(typeof value === 'string' ? value : JSON.stringify(value ?? null)), value };
};

export interface Block {
  readonly type: string;
  readonly text?: unknown;
}

export const isText = (block: Block): block is Block & { text: string } => typeof block.text === 'string';

/** The text of a message's content, which is a string or a list of blocks. */
export function textOf(content: string | readonly Block[] | null | undefined): string {
  if (typeof content === 'string') return content;
  return (content ?? []).flatMap((block) => (isText(block) ? block.text : [])).join('\n');
}

const MEDIA = /^(input_)?(image|audio|video|file|document)(_url)?$/;
const isMedia = (block: Block | undefined): boolean => MEDIA.test(block?.type ?? '');
const PAYLOADS = ['image', 'image_url', 'input_audio', 'file', 'file_data', 'file_id', 'source', 'data', 'url'];
const carriesMedia = (block: Block): boolean => isMedia(block) && PAYLOADS.some((key) => key in block);

/**
 * Splits content blocks into their text, which is screened, and their images and files, which pass as they are.
 * Anything else, such as a folder listing whose entries have `type: 'file'`, is data to screen whole.
 */
export function splitMedia(result: unknown): { readonly content: unknown; readonly media: readonly Block[] } {
  const blocks: Block[] = Array.isArray(result) ? result : [];
  const isContent = blocks.length > 0 && blocks.every((block) => block?.type && (carriesMedia(block) || isBare(block)));
  return isContent ? { content: textOf(blocks), media: blocks.filter(isMedia) } : { content: result, media: [] };
}

const isBare = (block: Block): boolean => /^(input_)?text$/.test(block.type) && isText(block);

/** The tool's own object, with its dates and classes, unless screening took something out of it. */
export function resultOf({ value }: { readonly value?: unknown }, original: unknown): unknown {
  try {
    return typeof original === 'object' && JSON.stringify(original) === JSON.stringify(value) ? original : value;
  } catch {
    return value;
  }
}
