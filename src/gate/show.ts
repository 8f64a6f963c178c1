import { sha256 } from '../base/digest.js';
import type { Screened } from '../screen/types.js';
import type { Outcome, Proposal, Report } from './session-api.js';
import type { SessionContext } from './session-context.js';
import { compile } from './steps/compile.js';
import { screenEnding } from './steps/screen.js';

/** A text cannot hold its own digest, so this nonce is no easier to forge than a random one. */
function withStableNonce(text: string): string {
  const [, nonce] = /^<untrusted:(\w{16})>\n/.exec(text) ?? [];
  return nonce ? text.replaceAll(nonce, sha256(text.replaceAll(nonce, '')).slice(0, 16)) : text;
}

/** Step 7 alone, for a result that its host sends again. */
async function screenAgain(
  session: SessionContext,
  proposal: Proposal,
  result: unknown,
  cwd?: string,
): Promise<Screened> {
  const tool = session.admitted(proposal.tool);
  // What is redacted depends on the file that was read.
  const prepared = tool?.typed.length ? await compile(session, tool, proposal, { hosted: true, cwd }) : undefined;
  const call = prepared && !('verdict' in prepared) ? prepared : { args: {}, effect: 'read' as const, readings: [] };
  return screenEnding({ session, tool, call, ending: { result } });
}

export const show = async (session: SessionContext, proposal: Proposal, result: unknown): Promise<string> =>
  withStableNonce((await screenAgain(session, proposal, result)).text);

/** The answer to a second report of a call. The store keeps no copy of a result that comes with every report. */
export async function repeatedReport(session: SessionContext, report: Report, first: Outcome): Promise<Outcome> {
  if (!report.call) return first;
  const { text, value, findings } = await screenAgain(
    session,
    report.call,
    report.error ?? report.result,
    report.call.cwd,
  );
  return { ...first, text, value, findings };
}
