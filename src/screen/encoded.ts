import { isUtf8 } from 'node:buffer';
import type { Screener } from './types.js';

/** Latin-1 keeps every byte of any other text, and its ASCII readable. Images, sound and archives hold a zero byte. */
function encodingOf(bytes: Buffer): BufferEncoding | undefined {
  if (bytes.subarray(0, 2).toString('hex') === 'fffe' && bytes.length % 2 === 0) return 'utf16le';
  if (bytes.includes(0)) return undefined;
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

/** Screens base64 that holds text, whatever type it claims. Binary data, and text with nothing to redact, stay as they are. */
export function screenEncoded(base64: string, screener: Screener): string {
  const bytes = Buffer.from(base64, 'base64');
  const encoding = encodingOf(bytes);
  if (!encoding) return base64;
  const text = bytes.toString(encoding);
  const screened = screener.text(text);
  return screened === text ? base64 : Buffer.from(screened, encoding).toString('base64');
}
