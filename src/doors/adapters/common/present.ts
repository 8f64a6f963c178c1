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
const TEXT = /^(input_)?text$/;
/** The fields that content blocks have, over all the frameworks. */
const FIELDS = new Set(
  `type text image image_url input_audio file file_data file_id fileId file_url filename source source_type data url
  mimeType mime_type mediaType detail cache_control citations annotations providerData`.split(/\s+/),
);

const isMedia = (block: Block): boolean => MEDIA.test(block.type);
const isBlock = (block: Block | undefined): boolean =>
  typeof block?.type === 'string' &&
  (isMedia(block) || (TEXT.test(block.type) && isText(block))) &&
  Object.keys(block).every((field) => FIELDS.has(field));

/**
 * Splits content blocks into their text, which is screened, and their images and files, which pass as they are.
 * Anything else, such as a folder listing whose entries have `type: 'file'`, is data to screen whole.
 */
export function splitMedia(result: unknown): { readonly content: unknown; readonly media: readonly Block[] } {
  if (!Array.isArray(result) || result.length === 0 || !result.every(isBlock)) return { content: result, media: [] };
  return { content: textOf(result), media: result.filter(isMedia) };
}

/** The tool's own object, with its dates and classes, unless screening took something out of it. */
export function resultOf({ value }: { readonly value?: unknown }, original: unknown): unknown {
  try {
    return typeof original === 'object' && JSON.stringify(original) === JSON.stringify(value) ? original : value;
  } catch {
    return value;
  }
}
