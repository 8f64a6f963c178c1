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

export const notesOf = (context: SessionContext): Session['notes'] => ({
  get: (names) =>
    context.transact((tx) => {
      const keyOf = keysIn(tx, context);
      return names.map((name) => tx.get(notes, keyOf(name))?.text);
    }),
  set: (entries) =>
    context.transact((tx) => {
      const keyOf = keysIn(tx, context);
      for (const [name, text] of entries) {
        tx.put(notes, keyOf(name), { session: context.record.id, text: checkedName('note', text) });
      }
    }),
});
