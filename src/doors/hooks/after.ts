import { GateError } from '../../base/errors.js';
import { mapStrings } from '../../base/json.js';
import type { Outcome, Session } from '../../gate/session-api.js';
import { currentId } from './call-ids.js';
import type { AfterEvent } from './event.js';
import type { Host } from './hosts.js';
import { isFileEdit } from './tools.js';

type Screened = Pick<Outcome, 'text' | 'value' | 'findings'>;

/** The fields of Claude Code's results that give the format of the other fields. */
const FORMAT_FIELDS = ['type', 'mode', 'filePath'];

const valueAt = (root: unknown, path: readonly string[]): unknown =>
  path.reduce((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], root);

/** Whether a string is the bytes of an image, a sound or a PDF, which redaction could only damage. */
function isMedia(response: unknown, path: readonly string[]): boolean {
  const holder = (valueAt(response, path.slice(0, -1)) ?? {}) as Record<string, unknown>;
  const key = path.at(-1);
  if (key === 'data') return holder.type === 'image' || holder.type === 'audio' || holder.type === 'base64';
  return path.join() === 'file,base64' || (key === 'stdout' && holder.isImage === true);
}

async function report(session: Session, event: AfterEvent, result: unknown): Promise<Screened> {
  const { tool, error } = event;
  const id = await currentId(session, event);
  if (id !== undefined) {
    try {
      return await session.after({ id, result, error });
    } catch (fault) {
      if (!(fault instanceof GateError && fault.code === 'not_found')) throw fault;
    }
  }
  // The hook did not see this call begin, but the model reads its result all the same.
  return session.observe({ source: tool, value: error ?? result });
}

/** Claude Code takes a replacement only in the shape of the tool's own result. */
function replacement(response: unknown, { text, value }: Screened): unknown {
  if (value !== undefined) {
    return mapStrings(value, (kept, path) => (isMedia(response, path) ? valueAt(response, path) : kept));
  }
  const notice = [text];
  return mapStrings(response, (original, path) =>
    FORMAT_FIELDS.includes(path.at(-1) ?? '') ? original : original && (notice.pop() ?? ''),
  );
}

/** Records the result. Replies only if the model must not read it as it is. */
export async function onAfter(session: Session, event: AfterEvent, host: Host): Promise<object | undefined> {
  const { response, tool, error } = event;
  // The result of an edit holds the whole file for the host's own display. The model is told only that it worked.
  const result = isFileEdit(tool)
    ? undefined
    : mapStrings(response, (text, path) => (isMedia(response, path) ? '' : text));
  const screened = await report(session, event, result);
  if (error !== undefined || result === undefined) return undefined;
  const isAltered = screened.value === undefined || screened.findings.some(({ code }) => code.startsWith('redacted'));
  if (!isAltered) return undefined;
  if (host.name === 'codex') return { decision: 'block', reason: screened.text };
  return { hookSpecificOutput: { hookEventName: 'PostToolUse', updatedToolOutput: replacement(response, screened) } };
}
