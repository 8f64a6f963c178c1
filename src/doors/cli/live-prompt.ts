import { createInterface } from 'node:readline/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Approval, ApproveOptions } from '../../approvals/types.js';
import { GateError } from '../../base/errors.js';
import type { Principal } from '../../base/types.js';
import { visible } from '../../base/visible.js';
import type { Gate } from '../../gate/api.js';
import { styled } from '../common/styled.js';
import { describeAnswer, describeApproval, describeOffer } from './approval-view.js';

const POLL_MS = 250;
/** An answer that comes sooner than this was typed before the request could be read. */
const MIN_READING_MS = 400;

/** The keys are the console's, so that a habit from there never gives the opposite answer here. Yes and no work too. */
const SYNONYMS = new Map(Object.entries({ y: 'a', yes: 'a', n: 'r', no: 'r', skip: 's' }));

type Choice = { readonly label: string; readonly options: Omit<ApproveOptions, 'by'> };

function choicesFor({ offers, tool }: Approval): Map<string, Choice> {
  const choices = new Map<string, Choice>([['a', { label: 'approve once', options: {} }]]);
  if (offers.length > 0)
    choices.set('m', { label: 'approve, and remember for this session', options: { remember: true } });
  for (const [index, offer] of offers.entries()) {
    const label = `always allow ${visible(tool)} for ${describeOffer(offer)}`;
    choices.set(String(index + 1), { label, options: { always: offer.reach } });
  }
  return choices;
}

/** Shows each request as it arrives and asks for the answer, until the input ends. */
export async function promptLive(gate: Gate, by: Principal): Promise<void> {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const ended = new AbortController();
  terminal.once('close', () => ended.abort());
  const skipped = new Set<string>();

  async function decide(approval: Approval, signal: AbortSignal): Promise<string> {
    const choices = choicesFor(approval);
    const menu = [...choices, ['r', { label: 'reject' }], ['s', { label: 'skip' }]] as const;
    console.log(`\n${describeApproval(approval)}\n`);
    for (const [key, { label }] of menu) console.log(`  ${styled('cyan', key)}  ${label}`);
    const lacking = approval.approverRoles.some((role) => by.roles?.includes(role)) ? [] : approval.approverRoles;
    const flags = lacking.map((role) => `--role ${visible(role)}`).join(' or ');
    if (flags) console.log(styled('yellow', `  To decide this one, start again with ${flags}.`));
    const shownAt = performance.now();
    for (;;) {
      terminal.write(null, { ctrl: true, name: 'u' });
      const typed = (await terminal.question('> ', { signal })).trim().toLowerCase();
      const key = SYNONYMS.get(typed) ?? typed;
      if (performance.now() - shownAt < MIN_READING_MS) continue;
      const choice = choices.get(key);
      if (choice)
        return gate.approvals
          .approve(approval.id, { by, ...choice.options })
          .then((approved) => (approved.missing ? describeAnswer(approved) : 'Approved.'));
      if (key === 's') return 'Skipped.';
      if (key !== 'r') {
        console.log(`Answer with ${menu.map(([name]) => name).join(', ')}.`);
        continue;
      }
      const reason = await terminal.question('Reason, which the model will read (optional): ', { signal });
      return gate.approvals.reject(approval.id, { by, reason }).then(() => 'Rejected.');
    }
  }

  async function handleRequest(approval: Approval): Promise<void> {
    const over = new AbortController();
    const signal = AbortSignal.any([over.signal, ended.signal]);
    const watch = setInterval(async () => {
      const current = await gate.approvals.get(approval.id).catch(() => approval);
      if (current.status !== 'pending') over.abort(`No longer waiting: it is ${current.status}.`);
    }, POLL_MS);
    try {
      console.log(await decide(approval, signal));
    } catch (error) {
      if (error instanceof GateError) console.log(visible(error.message));
      else if (over.signal.aborted) console.log(over.signal.reason);
      else if (!ended.signal.aborted) throw error;
    } finally {
      clearInterval(watch);
    }
  }

  console.log('Waiting for requests. Press Ctrl-C to leave.');
  try {
    while (!ended.signal.aborted) {
      const waiting = await gate.approvals.list({ status: 'pending', tenant: by.tenant, limit: skipped.size + 1 });
      const next = waiting.find(({ id }) => !skipped.has(id));
      if (next) skipped.add(next.id);
      await (next ? handleRequest(next) : sleep(POLL_MS));
    }
  } finally {
    terminal.close();
  }
}
