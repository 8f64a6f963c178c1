import type { Command } from 'commander';
import { visible } from '../../../base/visible.js';
import { type StoreFlags, storeCommand } from '../flags.js';
import { operator, withGate } from '../open.js';
import { print } from '../output.js';

export function addAllowCommand(program: Command): void {
  storeCommand(program, 'allow', "make your last yes to a coding agent's call permanent for this project").action(
    (flags: StoreFlags) =>
      withGate(flags, async (gate) => {
        const project = (await import('../../hooks/project.js')).projectOf(process.cwd());
        const grant = await gate.keepLastAnswer(project, { by: operator(flags) });
        const lines = [
          `In ${project}, ${grant.agent} may now make this call without asking:`,
          `  ${grant.tool} ${grant.values.join(' ')}`,
          `To take that back: gatelatch revoke ${grant.id}`,
        ];
        print(flags, grant, () => lines.map(visible).join('\n'));
      }),
  );
}
