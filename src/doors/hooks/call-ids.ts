import { fingerprintOf } from '../../base/digest.js';
import type { Session } from '../../gate/session-api.js';
import type { AfterEvent, BeforeEvent } from './event.js';

// Some model providers number their calls afresh in each reply, so an id comes again, with the same arguments or others.
// Such a call gets an id of its own at the gate, which a note keeps for its after-event.

const noteOf = ({ id, tool, args = null }: BeforeEvent | AfterEvent): string => `id:${fingerprintOf([id, tool, args])}`;

/** The gate's id for the latest call with this event's id, tool and arguments. */
export async function currentId(session: Session, event: BeforeEvent | AfterEvent): Promise<string | undefined> {
  if (event.id === undefined) return undefined;
  const [renewed] = await session.notes.get([noteOf(event)]);
  return renewed ?? event.id;
}

/** The new id is deterministic, so two hooks that get the same event compute the same one. */
export async function renewId(session: Session, event: BeforeEvent, finishedId: string): Promise<string> {
  const note = noteOf(event);
  const id = fingerprintOf([note, finishedId]);
  await session.notes.set([[note, id]]);
  return id;
}
