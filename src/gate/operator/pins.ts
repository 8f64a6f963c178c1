import { acceptPinChange, declinePinChange, listPinChanges } from '../../approvals/pins/changes.js';
import { anyAccepted, reviewTools } from '../../approvals/pins/review.js';
import type { Store } from '../../store/types.js';

/** The accepted definitions of MCP servers' tools, and the changes to them that wait for a person. */
export const pinsApi = (store: Store) => ({
  review: reviewTools.bind(null, store),
  anyAccepted: anyAccepted.bind(null, store),
  list: listPinChanges.bind(null, store),
  accept: acceptPinChange.bind(null, store),
  decline: declinePinChange.bind(null, store),
});

export type Pins = ReturnType<typeof pinsApi>;
