// Serves a copy of the sample workspace from a temporary folder, with four calls waiting for you.
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseArgs } from 'node:util';
import { createGate, serveGate } from 'gatelatch';
import { jobs, tools } from './script.mjs';

const HOUR_MS = 3_600_000;
const { port = process.env.PORT } = parseArgs({ options: { port: { type: 'string' } } }).values;

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-sample-')));
process.once('exit', () => rmSync(folder, { recursive: true, force: true }));
for (const name of ['gatelatch.yaml', 'workspace']) {
  cpSync(new URL(name, import.meta.url), join(folder, name), { recursive: true });
}
const home = join(folder, 'state');
const gate = await createGate({ policy: join(folder, 'gatelatch.yaml'), home, store: join(home, 'gate.db'), tools });
const signInHelp = {
  en: 'For a new one-time link, press Enter in the terminal where `npm start` runs.',
  zh: '如需新的一次性链接，请在运行 `npm start` 的终端中按回车键。',
};
const server = await serveGate(gate, { port: port === undefined ? undefined : Number(port), signInHelp }).catch(
  (error) => {
    if (port !== undefined || error.code !== 'listen_failed') throw error;
    return serveGate(gate, { port: 0, signInHelp });
  },
);

/** Starts a job, and resolves once it waits for a person. */
async function startJob([id, { goal, work }]) {
  const session = await gate.session({ id, agent: 'shop-assistant', principal: { subject: 'shop-owner' } });
  await session.turn(goal);
  return new Promise((onPending, onError) => {
    const call = async (tool, args, rationale) => {
      const outcome = await session.call({ tool, args, rationale }, { wait: HOUR_MS, onPending });
      const ending = outcome.status === 'ok' ? 'was approved, and ran' : 'did not run';
      const told = outcome.text.replace(/^/gm, '    ');
      if (outcome.status !== 'pending' && rationale) console.log(`${id}: ${tool} ${ending}. The agent reads:\n${told}`);
      return outcome;
    };
    work(call).then(() => onError(new Error(`${id} ended without asking`)), onError);
  });
}

const printLink = async () => console.log(`\n  ${await server.signInLink({ subject: 'you', roles: ['approver'] })}\n`);

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, async () => {
    await server.close();
    await gate.close();
    process.exit();
  });
}

for (const job of Object.entries(jobs)) await startJob(job);
console.log(`A scripted agent is at work in ${join(folder, 'workspace')}.`);
console.log('Four of its calls wait for you: a payment to an account from an e-mail, an edit, a delete, and a mail.');
console.log('Open the console with this one-time link:');
await printLink();
console.log('Press Enter for a new link, or Ctrl+C to stop and remove the sample.');
createInterface({ input: process.stdin, terminal: false }).on('line', printLink);
