import { type Command, Option } from 'commander';
import { APPROVAL_STATUSES, type ApprovalStatus, type Reach } from '../../../approvals/types.js';
import type { Args } from '../../../base/types.js';
import { visible } from '../../../base/visible.js';
import { describeAnswer, describeApproval, describeOffer } from '../approval-view.js';
import { jsonObject, moment, positiveNumber, repeatable, type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, table, timeOf } from '../output.js';

const REACHES: Reach[] = ['tool', 'value', 'host', 'folder', 'source'];
const ROLE = ['--role <role>', 'a role that you hold; repeat it for several', repeatable] as const;

type DeciderFlags = StoreFlags & { readonly role?: string[] };
type ApproveFlags = DeciderFlags & {
  comment?: string;
  args?: Args;
  remember?: true | Reach;
  always?: Reach;
  until?: number;
};

export function addApprovalCommands(program: Command): void {
  storeCommand(program, 'approvals', 'show the calls that wait for a person; in a terminal, decide them as they arrive')
    .addOption(new Option('--status <status>', 'list these instead').choices(APPROVAL_STATUSES))
    .option('--list', 'print the queue and leave, even in a terminal')
    .option('--limit <count>', 'at most this many (default 100)', positiveNumber)
    .option(...ROLE)
    .action((flags: DeciderFlags & { status?: ApprovalStatus; list?: boolean; limit?: number }) => {
      if (process.stdin.isTTY && process.stdout.isTTY && !flags.json && !flags.list && !flags.status) {
        // The prompt may be opened before the agent's first start.
        return withGate(flags, async (gate) => (await import('../live-prompt.js')).promptLive(gate, operator(flags)), {
          makes: 'default',
        });
      }
      return withGate(flags, async (gate) => {
        const { tenant, limit, status = 'pending' } = flags;
        const approvals = await gate.approvals.list({ status, tenant, limit });
        const more = (await gate.approvals.count({ status, tenant })) - approvals.length;
        const blocks = [...approvals.map(describeApproval), ...(more > 0 ? [`and ${more} more`] : [])];
        print(flags, approvals, () => blocks.join('\n\n') || `No ${status} requests.`);
      });
    });

  storeCommand(program, 'approve <id>', 'let a waiting call run, once')
    .option('--comment <text>', 'kept in the log')
    .option('--args <json>', 'approve it with these arguments instead, all of them', jsonObject)
    .addOption(new Option('--remember [reach]', 'keep the answer for this session').choices(REACHES))
    .addOption(new Option('--always <reach>', 'allow this tool from now on, this far').choices(REACHES))
    .option('--until <date>', 'when --always ends', moment)
    .option(...ROLE)
    .action((id: string, flags: ApproveFlags) =>
      withGate(flags, async (gate) => {
        const { comment, args, remember, always, until } = flags;
        const approval = await gate.approvals.approve(id, {
          by: operator(flags),
          comment,
          args,
          remember,
          always,
          until,
        });
        const standing = approval.offers.filter(({ reach }) => reach === always);
        const grant = standing.map((offer) => `\nFrom now on it is allowed for ${describeOffer(offer)}.`).join('');
        print(flags, approval, () => `${describeAnswer(approval)}${grant}`);
      }),
    );

  storeCommand(program, 'reject <id>', 'refuse a waiting call')
    .option('--reason <text>', 'the model reads it')
    .option('--remember', 'refuse this tool for the rest of the session')
    .option(...ROLE)
    .action((id: string, flags: DeciderFlags & { reason?: string; remember?: boolean }) =>
      withGate(flags, async (gate) => {
        const { reason, remember } = flags;
        const approval = await gate.approvals.reject(id, { by: operator(flags), reason, remember });
        print(flags, approval, () => `Rejected ${visible(approval.tool)} (${id}).`);
      }),
    );

  storeCommand(program, 'grants', 'list remembered answers and standing grants').action((flags: StoreFlags) =>
    withGate(flags, async (gate) => {
      const grants = await gate.grants.list({ tenant: flags.tenant });
      const rows = grants.map((grant) => {
        const lasts = grant.session ? `session ${grant.session}` : grant.until ? timeOf(grant.until) : 'until revoked';
        return [grant.id, grant.answer, grant.tool, grant.subject, lasts, describeOffer(grant)];
      });
      print(flags, grants, () => table(['ID', 'ANSWER', 'TOOL', 'FOR', 'LASTS', 'COVERS'], rows, 'No grants.'));
    }),
  );

  storeCommand(program, 'revoke <id>', 'end a remembered answer or a standing grant').action(
    (id: string, flags: StoreFlags) =>
      withGate(flags, async (gate) => {
        await gate.grants.revoke(id, { by: operator(flags) });
        print(flags, { revoked: id }, () => `Revoked ${id}.`);
      }),
  );
}
