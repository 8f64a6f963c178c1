import type { Command } from 'commander';
import { addApprovalCommands } from './approvals.js';
import { addAuditCommands } from './audit.js';
import { addControlCommands } from './control.js';
import { addRecoveryCommands } from './recovery.js';

export function addOperatorCommands(program: Command): void {
  for (const add of [addApprovalCommands, addRecoveryCommands, addControlCommands, addAuditCommands]) add(program);
}
