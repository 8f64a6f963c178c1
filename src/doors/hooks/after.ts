import { GateError, messageOf } from '../../base/errors.js';
import { mapStrings } from '../../base/json.js';
import { visibleLines } from '../../base/visible.js';
import type { Outcome, Session } from '../../gate/session-api.js';
import { screenEncoded } from '../../screen/encoded.js';
import type { Screen, Screener } from '../../screen/types.js';
import { currentId } from './call-ids.js';
import type { AfterEvent, Reply } from './event.js';

type Screened = Pick<Outcome, 'text' | 'value' | 'findings' | 'notice' | 'warning'>;

/** The fields of a result that give the format of the other fields. */
const FORMAT_FIELDS = ['type', 'mode', 'filePath', 'mimeType'];

const valueAt = (root: unknown, path: readonly string[]): unknown =>
  path.reduce((inner, step) => (inner as Record<string, unknown> | undefined)?.[step], root);

/** Whether a string is a file's bytes in base64, which redaction as text could only damage. */
function isMedia(response: unknown, path: readonly string[]): boolean {
  const holder = (valueAt(response, path.slice(0, -1)) ?? {}) as Record<string, unknown>;
  const key = path.at(-1);
  if (key === 'blob' || (key === 'data' && path.at(-2) === 'inlineData')) return true;
  if (key === 'data') return holder.type === 'image' || holder.type === 'audio' || holder.type === 'base64';
  return path.join() === 'file,base64' || (key === 'stdout' && holder.isImage === true);
}

async function report(session: Session, event: AfterEvent, result: unknown): Promise<Screened> {
  const { tool, args, cwd, error, running } = event;
  const id = await currentId(session, event);
  if (id !== undefined) {
    try {
      return await session.after({ id, result, error, running, call: { tool, args, cwd } });
    } catch (fault) {
      if (!(fault instanceof GateError && fault.code === 'not_found')) throw fault;
    }
  }
  // The hook did not see this call begin, but the model reads its result all the same.
  return session.observe({ source: tool, value: error ?? result });
}

/** Some hosts take a replacement only in the shape of the tool's own result. */
function replacementOf(response: unknown, text: string, value?: unknown): Reply['replacement'] {
  if (value !== undefined)
    return {
      text,
      value: mapStrings(value, (kept, path) => (isMedia(response, path) ? valueAt(response, path) : kept)),
    };
  const notice = [text];
  const emptied = mapStrings(response, (original, path) =>
    FORMAT_FIELDS.includes(path.at(-1) ?? '') ? original : original && (notice.pop() ?? ''),
  );
  return { text, value: emptied };
}

export const hasRedactions = ({ findings }: Pick<Screened, 'findings'>): boolean =>
  findings.some(({ code }) => code.startsWith('redacted'));

/** The reply for a result that the gate failed to screen. */
export function withheld({ response }: AfterEvent, fault: unknown): Reply {
  const warning = `gatelatch could not check a result, so it is withheld: ${visibleLines(messageOf(fault))}`;
  // The fault may quote a project's file, so only the person gets it.
  const text =
    'gatelatch could not check this result, so it is withheld. The call did run: do not repeat it. Tell the user.';
  return { replacement: replacementOf(response, text), warning };
}

/** Records the result, and replaces it if the model must not read it as it is. */
export async function onAfter(session: Session, event: AfterEvent, screen: Screen): Promise<Reply> {
  let holdsSecretFile = false;
  const response = mapStrings(event.response, (text, path) => {
    if (!isMedia(event.response, path)) return text;
    const kept = screenEncoded(text, { text: screen.redactorFor({}) } as Screener);
    holdsSecretFile ||= kept !== text;
    return kept;
  });
  const screened = await report(
    session,
    event,
    mapStrings(response, (text, path) => (isMedia(response, path) ? '' : text)),
  );
  const { text, value, notice, warning } = screened;
  const isAltered = holdsSecretFile || hasRedactions(screened) || (response !== undefined && value === undefined);
  return { notice, warning, replacement: isAltered ? replacementOf(response, text, value) : undefined };
}
