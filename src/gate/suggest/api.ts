import { GateError } from '../../base/errors.js';
import { listOf } from '../../base/lists.js';
import type { OpenGate } from '../api.js';
import { actorOf } from '../operator/find.js';
import type { Definitions } from '../tool-registry.js';
import type { Suggestions } from './types.js';

/** @param doorTools The tools that a door supplies, such as those of MCP servers. */
export function suggestionsApi(gateOf: () => OpenGate, doorTools?: () => Promise<Definitions>): Suggestions {
  const load = () => import('./index.js');
  async function list({ tenant }: { tenant?: string } = {}) {
    const gate = gateOf();
    return (await load()).listSuggestions(gate, gate.history, { tenant, doorTools: await doorTools?.() });
  }
  return {
    list,
    async accept(ids, options) {
      const by = actorOf(options);
      const gate = gateOf();
      const { file, hash, document } = gate.policy;
      if (listOf(ids).length === 0) throw new GateError('invalid_input', 'give the id of at least one suggestion');
      const { pickSuggestions, acceptSuggestions } = await load();
      const accepted = pickSuggestions(await list(by), listOf(ids));
      if (!file)
        throw new GateError('invalid_input', "the policy is not a file; add the suggestion's `change` to it yourself");
      const { before, after } = await acceptSuggestions(gate, file, accepted, by);
      // Other edits in the file, and a version that approvers must accept, do not come into force this way.
      if (before?.hash === hash && !document.server?.acceptPolicy) await gate.reload(after, { by });
      return accepted;
    },
  };
}
