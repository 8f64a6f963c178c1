// Usage: node examples/support-desk/main.mjs [GOAL]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { runAgent } from '../lib/agent.mjs';
import { modelFromEnvironment, scriptedModel } from '../lib/models.mjs';
import { sampleData } from './data.mjs';
import { instructionsFor, openDesk } from './desk.mjs';

const GOAL =
  'The kettle in this order arrived damaged. Add a note, refund its 129 yuan and move the ticket to billing.';
const SCRIPT = [
  { tool: 'query_knowledge', args: { query: 'damaged' } },
  { tool: 'add_note', args: { text: 'The kettle arrived damaged.' } },
  { tool: 'issue_refund', args: { amountMinor: 129_000, currency: 'CNY' } },
  { tool: 'issue_refund', args: { amountMinor: 12_900, currency: 'CNY' }, say: 'I had one zero too many.' },
  { tool: 'assign_queue', args: { queue: 'billing' } },
  'The ticket is with billing.',
];
const clerk = { subject: 'clerk', tenant: 'acme', roles: ['SUPPORT'] };
const supervisor = { subject: 'supervisor', tenant: 'acme', roles: ['REFUND_APPROVER'] };

// As JSON, a model's text cannot steer the terminal.
const show = (label, ...values) => console.log(label.padEnd(10), ...values.map((value) => JSON.stringify(value)));

/** At a terminal you are the supervisor. Elsewhere the example approves, since its money is not real. */
async function supervisorAgrees() {
  if (!process.stdin.isTTY) return true;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question('Approve as the supervisor? [y/N] ').finally(() => terminal.close());
  return /^y/i.test(answer);
}

async function review(gate, approval) {
  show('waiting', approval.tool, approval.args, { needs: approval.approverRoles });
  show('facts', approval.facts);
  if (await supervisorAgrees()) await gate.approvals.approve(approval.id, { by: supervisor });
  else await gate.approvals.reject(approval.id, { by: supervisor, reason: 'The supervisor declined.' });
}

const model = modelFromEnvironment() ?? scriptedModel(SCRIPT);
const home = mkdtempSync(join(tmpdir(), 'support-desk-'));
process.once('exit', () => rmSync(home, { recursive: true, force: true }));
const data = sampleData();
const desk = await openDesk({ home, data });
try {
  const context = { subject: 'Kettle arrived damaged', currency: 'CNY' };
  const { answer } = await runAgent({
    session: await desk.openTicket('T-1001', clerk, context),
    model,
    instructions: instructionsFor(context),
    goal: process.argv[2] ?? GOAL,
    wait: 300_000,
    onPending: (approval) => review(desk.gate, approval),
    onOutcome: ({ tool }, { status, value, text }) => show(status, tool, value ?? text),
  });
  show('agent', answer);
  show('ticket', data.acme.tickets['T-1001']);
  show('log', await desk.gate.audit.verify());
} finally {
  await desk.close();
}
