import { recordKind, type Transaction } from '../store/types.js';
import { checkedName } from './inputs.js';
import type { Session } from './session-api.js';
import type { SessionContext } from './session-context.js';
import { sessions } from './session-record.js';

const notes = recordKind<{ session: string; text: string }>('door-note', ({ session }) => ({
  owner: { kind: 'session', key: session },
}));

/** A session that starts afresh has forgotten its exposure, so its earlier notes must not be found either. */
function keysIn(tx: Transaction, { record: { id } }: SessionContext): (name: string) => string {
  const life = `${tx.get(sessions, id)?.createdAt}:${id.length}:${id}`;
  return (name) => `${life}:${checkedName('name', name)}`;
}

export const notesOf = (seat: SessionContext): Session['notes'] => ({
  get: (names) =>
    seat.transact((tx) => {
      const keyOf = keysIn(tx, seat);
      return names.map((name) => tx.get(notes, keyOf(name))?.text);
    }),
  set: (entries) =>
    seat.transact((tx) => {
      const keyOf = keysIn(tx, seat);
      for (const [name, text] of entries) {
        tx.put(notes, keyOf(name), { session: seat.record.id, text: checkedName('note', text) });
      }
    }),
});
