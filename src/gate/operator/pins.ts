import { acceptPinChange, listPinChanges, type PinChange, type PinQuery } from '../../approvals/pins/changes.js';
import type { Change } from '../../approvals/pins/records.js';
import {
  anyAccepted,
  type Review,
  type ReviewRules,
  reviewTools,
  type ToolListing,
} from '../../approvals/pins/review.js';
import type { Store } from '../../store/types.js';
import type { Acting } from '../api.js';

/** The accepted definitions of MCP servers' tools, and the changes to them that wait for a person. */
export interface Pins {
  review(listing: ToolListing, rules: ReviewRules): Promise<Review>;
  anyAccepted(tenant: string, waiting: readonly Change[]): Promise<boolean>;
  list(query?: PinQuery): Promise<PinChange[]>;
  accept(id: string, options: Acting): ReturnType<typeof acceptPinChange>;
}

export const pinsApi = (store: Store): Pins => ({
  review: (listing, rules) => reviewTools(store, listing, rules),
  anyAccepted: (tenant, waiting) => anyAccepted(store, tenant, waiting),
  list: (query) => listPinChanges(store, query),
  accept: (id, options) => acceptPinChange(store, id, options),
});
