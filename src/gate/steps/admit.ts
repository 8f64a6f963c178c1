import type { Tool } from '../../decide/tool.js';
import type { Decision } from '../../decide/types.js';
import { refusal, toolNameOf } from '../call/outcomes.js';
import type { Proposal } from '../session-api.js';
import type { SessionContext } from '../session-context.js';

/** Step 1: the tool, if this agent and principal may see it. A hidden tool gets the same refusal as an unknown one. */
export function admit(session: SessionContext, proposal: Proposal): Tool | Decision {
  const tool = session.admitted(proposal.tool);
  if (tool) return tool;
  const message = `there is no tool \`${toolNameOf(proposal)}\`; use one of the tools that you were given`;
  return refusal(session.policy, { layer: 'admit', code: 'unknown_tool', message });
}
