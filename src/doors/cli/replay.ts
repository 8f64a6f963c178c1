import type { Verdict } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import { createReplayer, type Gap } from '../../gate/dry-run/replay.js';
import type { RecordedCall } from '../../gate/operator/history.js';
import { styled } from '../common/styled.js';
import { HOSTS } from '../hooks/hosts.js';
import { labelsOf } from '../hooks/tools.js';
import { checkNamed } from './audit-verify.js';
import { type DryRunFlags, withDryRunGate } from './dry-run.js';
import type { StoreFlags } from './flags.js';
import { withGate } from './open.js';
import { counted, print, progressLine, safeJson } from './output.js';

const MOST_EXAMPLES = 5;
const GAPS: Record<Gap, string> = {
  redacted: 'their arguments were redacted or cut in the log',
  history: 'the answer depends on what their sessions had read',
  context: 'a rule reads `context`, and their sessions have been cleared',
  state: 'the answer depends on running totals or on `facts`, which the log does not hold',
  unrecorded: 'their entries are too old to say which labels and approvers applied',
};

export interface ReplayFlags extends StoreFlags, Omit<DryRunFlags, 'policy'> {
  readonly session?: string;
  readonly tool?: string;
  readonly since?: number;
  readonly limit?: number;
}

interface Group {
  readonly tool: string;
  readonly before?: Verdict;
  readonly after?: Verdict;
  readonly gap?: Gap;
  /** What differs besides the verdict, such as the approver. */
  readonly changes?: readonly string[];
  count: number;
  readonly examples: (Pick<RecordedCall, 'tenant' | 'seq' | 'args'> & { why?: string })[];
}

function describe({ tool, before, after, gap, changes, count, examples }: Group): string[] {
  const calls = `${counted(count, 'call')} of ${visible(tool)}`;
  const isLooser = after === 'allow' || before === 'deny' || changes !== undefined;
  const change = changes ? visible(changes.join('; ')) : `${before} -> ${after}`;
  return [
    gap ? `Cannot judge ${calls}: ${GAPS[gap]}` : `${styled(isLooser ? 'red' : 'yellow', change)}  ${calls}`,
    ...examples.flatMap(({ tenant, seq, args, why }) => [
      `  entry ${seq} of ${visible(tenant)}: ${safeJson(args).replace(/(?<=^.{160}).+/s, '…')}`,
      ...(why ? [styled('dim', `    ${visible(why)}`)] : []),
    ]),
  ];
}

/** `gatelatch policy replay`: counts the changes by tool, and keeps a few examples of each. */
export async function replay(policy: string, flags: ReplayFlags): Promise<void> {
  return withDryRunGate({ ...flags, policy }, {}, ({ gate, onlyLabelled }) =>
    withGate({ store: flags.store }, async ({ audit, history }) => {
      await checkNamed(audit, flags);
      const decide = createReplayer(gate, history, onlyLabelled, flags.coding ? labelsOf : undefined);
      const { tenant, session, tool, since, limit = Number.POSITIVE_INFINITY } = flags;
      const totals = { calls: 0, unchanged: 0, changed: 0, unjudged: 0 };
      const groups = new Map<string, Group>();
      const assumed = new Set<string>();
      let leftOut = 0;
      const show = progressLine();
      for await (const call of history.calls({ tenant, session, tool, since })) {
        if (totals.calls >= limit) break;
        if (Object.hasOwn(HOSTS, call.agent ?? '') !== Boolean(flags.coding)) {
          leftOut++;
          continue;
        }
        if (++totals.calls % 100 === 0) show(`Replayed ${counted(totals.calls, 'call')}`);
        const result = await decide(call);
        if (result.assumed) assumed.add(call.tool);
        const changes = 'changes' in result && result.changes?.length ? result.changes : undefined;
        const fate =
          'gap' in result ? 'unjudged' : result.after === result.before && !changes ? 'unchanged' : 'changed';
        totals[fate]++;
        if (fate === 'unchanged') continue;
        const kind = {
          tool: call.tool,
          ...('gap' in result ? { gap: result.gap } : { before: result.before, after: result.after, changes }),
        };
        const key = JSON.stringify(kind);
        const group = groups.get(key) ?? { ...kind, count: 0, examples: [] };
        groups.set(key, group);
        const why = 'why' in result ? result.why : undefined;
        if (group.count++ < MOST_EXAMPLES)
          group.examples.push({ tenant: call.tenant, seq: call.seq, args: call.args, why });
      }
      show();

      const all = [...groups.values()].sort((a, b) => Number('gap' in a) - Number('gap' in b) || b.count - a.count);
      const lines = all.flatMap(describe);
      if (leftOut > 0 && !flags.coding)
        lines.push(`Left out: ${counted(leftOut, 'call')} of coding agents (see --coding).`);
      const names = visible([...assumed].join(', '));
      if (assumed.size > 0)
        lines.push(`Judged without their own labels (--tools or \`servers\` gives them): ${names}.`);
      const summary = `${counted(totals.calls, 'call')}: ${totals.unchanged} unchanged, ${totals.changed} changed, ${totals.unjudged} not judged.`;
      print(flags, { ...totals, leftOut, groups: all, assumed: [...assumed] }, () => [...lines, summary].join('\n'));
      if (totals.changed > 0) process.exitCode = 3;
    }),
  );
}
