// Usage: node examples/support-desk/main.mjs [GOAL]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline/promises';
import { runAgent } from '../lib/agent.mjs';
import { modelFromEnvironment, scriptedModel } from '../lib/models.mjs';
import { sampleData } from './data.mjs';
import { instructionsFor, openDesk } from './desk.mjs';

const GOAL = 'Three kettles at 8600 fen each arrived damaged. Add a note, refund them and move the ticket to billing.';
const refund = (amountMinor, say) => ({ tool: 'issue_refund', args: { amountMinor, currency: 'CNY' }, say });
// Each third of the order is too small to ask about. Their sum is not.
const SCRIPT = [
  { tool: 'query_knowledge', args: { query: 'damaged' } },
  { tool: 'add_note', args: { text: 'The kettles arrived damaged.' } },
  refund(258_000),
  refund(8600, 'I had one zero too many. I will refund it in three parts.'),
  refund(8600),
  refund(8600),
  { tool: 'assign_queue', args: { queue: 'billing' } },
  'The ticket is with billing.',
];
/** The example's supervisor keeps back this much for shipping. */
const SHIPPING_MINOR = 1000;
const clerk = { subject: 'clerk', tenant: 'acme', roles: ['SUPPORT'] };
const supervisor = { subject: 'supervisor', tenant: 'acme', roles: ['REFUND_APPROVER'] };
const manager = { subject: 'manager', tenant: 'acme', roles: ['REFUND_APPROVER'] };

// As JSON, a model's text cannot steer the terminal.
const show = (label, ...values) => console.log(label.padEnd(10), ...values.map((value) => JSON.stringify(value)));

/** At a terminal you answer for each person: yes, no, or another amount. Elsewhere the example does, since its money is not real. */
async function answerOf(person, { args, quorum, proposed }) {
  if (!process.stdin.isTTY) return quorum && !proposed ? String(args.amountMinor - SHIPPING_MINOR) : 'y';
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  return terminal
    .question(`Approve as the ${person.subject}? [y/N, or another amount] `)
    .finally(() => terminal.close());
}

async function review(gate, request) {
  show('waiting', request.tool, request.args, { missing: request.missing });
  show('facts', request.facts);
  show('totals', request.totals);
  let current = request;
  while (current.status === 'pending') {
    const by = [supervisor, manager].find(
      ({ subject }) => !current.approvals.some((given) => given.by.subject === subject),
    );
    const answer = await answerOf(by, current);
    const args = /^\d+$/.test(answer) ? { ...current.args, amountMinor: Number(answer) } : undefined;
    const deciding =
      args || /^y/i.test(answer)
        ? gate.approvals.approve(current.id, { by, args })
        : gate.approvals.reject(current.id, { by, reason: `The ${by.subject} declined.` });
    current = await deciding.catch((error) => {
      show('error', error.message);
      return gate.approvals.get(current.id);
    });
    show(current.status, by.subject, current.args);
  }
}

const model = modelFromEnvironment() ?? scriptedModel(SCRIPT);
const home = mkdtempSync(join(tmpdir(), 'support-desk-'));
process.once('exit', () => rmSync(home, { recursive: true, force: true }));
const data = sampleData();
const desk = await openDesk({ home, data });
try {
  const context = { subject: 'Kettles arrived damaged', currency: 'CNY' };
  const { answer } = await runAgent({
    session: await desk.openTicket('T-1001', clerk, context),
    model,
    instructions: instructionsFor(context),
    goal: process.argv[2] ?? GOAL,
    wait: 300_000,
    // A corrected request is announced too, but is already being reviewed.
    onPending: (request) => request.proposed ?? review(desk.gate, request),
    onOutcome: ({ tool }, { status, value, text, notice }) =>
      show(status, tool, value ?? text, ...(notice ? [notice] : [])),
  });
  show('agent', answer);
  show('ticket', data.acme.tickets['T-1001']);
  show('log', await desk.gate.audit.verify());
} finally {
  await desk.close();
}
