import { acceptPinChange, declinePinChange, listPinChanges } from '../../approvals/pins/changes.js';
import { anyAccepted, type ReviewRules, reviewTools, type ToolListing } from '../../approvals/pins/review.js';
import type { CompiledPolicy } from '../compiled-policy.js';
import type { Runtime } from '../runtime.js';

function rulesOf({ document, screen }: CompiledPolicy): ReviewRules {
  const scanActs = document.scan === 'ask' || document.scan === 'block';
  const holdAtFirstSight = document.mcp?.review === 'all' ? 'all' : scanActs ? 'suspicious' : 'none';
  return { holdAtFirstSight, scan: screen.scan };
}

/** The accepted definitions of MCP servers' tools, and the changes to them that wait for a person. */
export const pinsApi = (runtime: Runtime) => ({
  review: (listing: ToolListing) => reviewTools(runtime.store, listing, rulesOf(runtime.policy)),
  anyAccepted: anyAccepted.bind(null, runtime.store),
  list: listPinChanges.bind(null, runtime.store),
  accept: acceptPinChange.bind(null, runtime.store),
  decline: declinePinChange.bind(null, runtime.store),
});

export type Pins = ReturnType<typeof pinsApi>;
