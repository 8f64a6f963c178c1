import type { Command } from 'commander';
import { GateError } from '../../../base/errors.js';
import type { HaltTarget } from '../../../gate/api.js';
import { positiveNumber, repeatable, type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print, table, timeOf } from '../output.js';

type HaltFlags = StoreFlags & HaltTarget & { readonly reason?: string; readonly role?: string[] };
type ExtendFlags = StoreFlags & { readonly calls?: number; readonly seconds?: number; readonly tokens?: number };

const namesTarget = ({ tenant, session, agent }: HaltTarget): boolean => (tenant ?? session ?? agent) !== undefined;

const targetCommand = (program: Command, name: string, description: string): Command =>
  storeCommand(program, name, description, 'this whole tenant; with --session or --agent, the tenant that they are in')
    .option('--session <id>', 'this session and its sub-agents')
    .option('--agent <name>', 'every session of this agent, in each tenant that has one');

export function addControlCommands(program: Command): void {
  storeCommand(program, 'sessions', 'list the newest sessions').action((flags: StoreFlags) =>
    withGate(flags, async (gate) => {
      const sessions = await gate.sessions.list({ tenant: flags.tenant });
      const rows = sessions.map((each) => [each.id, each.tenant, each.subject, each.agent, timeOf(each.lastAt)]);
      print(flags, sessions, () => table(['ID', 'TENANT', 'SUBJECT', 'AGENT', 'LAST USED'], rows, 'No sessions.'));
    }),
  );

  storeCommand(program, 'extend <session>', "add to a session's turn and run budgets")
    .option('--calls <count>', 'more calls in this turn', positiveNumber)
    .option('--seconds <count>', 'more seconds', positiveNumber)
    .option('--tokens <count>', 'more tokens', positiveNumber)
    .action((id: string, flags: ExtendFlags) =>
      withGate(flags, async (gate) => {
        const { calls, seconds, tokens } = flags;
        if (!(calls ?? seconds ?? tokens)) throw new GateError('invalid_input', 'give --calls, --seconds or --tokens');
        const extension = { turn: { calls, seconds, tokens }, run: { seconds, tokens } };
        await gate.sessions.extend(id, { by: operator(flags), ...extension });
        print(flags, extension, () => 'Extended.');
      }),
    );

  targetCommand(program, 'halt', 'stop a session, an agent or a tenant at once; with none, list the halts')
    .option('--reason <text>', 'the model reads it')
    .action((flags: HaltFlags) =>
      withGate(
        flags,
        async (gate) => {
          if (namesTarget(flags)) await gate.halt(flags, { by: operator(flags), reason: flags.reason });
          const halts = await gate.halts({ tenant: flags.tenant });
          const rows = halts.map((halt) => [
            halt.tenant,
            halt.agent,
            halt.session,
            timeOf(halt.at),
            halt.by,
            halt.reason,
          ]);
          const none =
            'Nothing is halted. Name a target with --session, --agent or --tenant (the usual tenant is `default`).';
          print(flags, halts, () => table(['TENANT', 'AGENT', 'SESSION', 'HALTED', 'BY', 'REASON'], rows, none));
        },
        { makes: namesTarget(flags) ? 'default' : 'none' },
      ),
    );

  targetCommand(program, 'resume', 'lift a halt')
    .option('--role <role>', 'a role that you hold, if the policy needs one; repeat it for several', repeatable)
    .action((flags: HaltFlags) =>
      withGate(flags, async (gate) => {
        if (!namesTarget(flags)) throw new GateError('invalid_input', 'give --session, --agent or --tenant');
        await gate.resume(flags, { by: operator(flags) });
        print(flags, await gate.halts({ tenant: flags.tenant }), () => 'Resumed.');
      }),
    );
}
