// `policy suggest` as the log grows, and as the tools do.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cli, growth, LINEAR, openGate } from '../growth.mjs';
import { inFlight, scratch } from '../measure.mjs';

const string = { type: 'string' };
const tools = {
  page: { input: { type: 'object' }, effect: 'read' },
  send: { input: { type: 'object', properties: { to: string } }, effect: 'write', risk: 'medium', external: true },
};

/** Each address comes twice. Some stand in a field, some share a domain, some have neither, and a tenth are rejected. */
async function answer(gate, count) {
  const person = count >> 1;
  const to = `person${person}@${person % 3 === 0 ? 'gmail.com' : `firm${person >> 2}.example.com`}`;
  const session = await gate.session();
  await session.call({ tool: 'page' }, { run: () => (person % 5 === 0 ? [{ contact: to }] : `Write to ${to}.`) });
  const { approvalId, text } = await session.call({ tool: 'send', args: { to } }, { run: () => 'Sent.' });
  assert(approvalId, text);
  await gate.approvals[person % 10 === 9 ? 'reject' : 'approve'](approvalId, { by: { subject: 'ann' } });
}

async function fromLog(size) {
  const { gate, home, as } = await openGate({ tools });
  await inFlight(32, size, (count) => answer(gate, count));
  const approver = await as('ann', 'approver');
  // Loads the code.
  await gate.suggestions.list({ tenant: 'none' });
  return {
    'listing (library)': async () => assert((await gate.suggestions.list()).length > size / 10),
    'listing (HTTP)': () => approver('/v1/policy/suggestions'),
    'listing (CLI)': () => cli(home, 'policy', 'suggest'),
    'accepting all (CLI)': () => cli(home, 'policy', 'suggest', '--yes'),
    'listing again (CLI)': () => cli(home, 'policy', 'suggest'),
  };
}

function fromDefinitions(size) {
  const home = scratch();
  const input = { type: 'object', properties: { to: string, body: string } };
  const defined = Array.from({ length: size }, (_, index) => [
    `${index % 2 ? 'send' : 'get'}_note_${index}`,
    { input },
  ]);
  writeFileSync(join(home, 'tools.mjs'), `export const tools = ${JSON.stringify(Object.fromEntries(defined))};`);
  return { 'labelling (CLI)': () => cli(home, 'policy', 'suggest', '--tools', 'tools.mjs', '--yes') };
}

export default async function (report) {
  await growth(report, { size: 500, of: 'answers', within: LINEAR, once: true }, fromLog);
  await growth(report, { size: 100, of: 'tools', within: LINEAR, once: true }, fromDefinitions);
}
