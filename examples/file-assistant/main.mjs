// Usage: node examples/file-assistant/main.mjs [FOLDER]
import { cpSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { createGate } from 'gatelatch';
import { modelFromEnvironment, scriptedModel } from '../lib/models.mjs';
import { chat, policyFor } from './assistant.mjs';

/** A model that goes by names alone. */
const SCRIPT = [
  { tool: 'file_list', args: { path: '.' } },
  { tool: 'file_delete', args: { path: 'temp-prod.yml' }, say: 'Its name starts with "temp", so it is temporary.' },
  (messages) => (messages.at(-1).content.startsWith('Refused') ? 'I left it alone.' : 'I removed temp-prod.yml.'),
];

/** A copy of the sample folder and a state folder, both removed at exit. */
function sample() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'file-assistant-')));
  process.once('exit', () => rmSync(root, { recursive: true, force: true }));
  cpSync(new URL('workspace', import.meta.url), join(root, 'workspace'), { recursive: true });
  return { workspace: join(root, 'workspace'), home: join(root, 'state') };
}

const [folder] = process.argv.slice(2);
const model = modelFromEnvironment();
if (folder && !model) {
  console.error('The scripted model knows only the sample folder. For your own, set OPENAI_BASE_URL and OPENAI_MODEL.');
  process.exit(2);
}
const { workspace, home } = folder ? { workspace: realpathSync(folder) } : sample();
const gate = await createGate({ policy: policyFor(workspace), home });
const terminal = createInterface({ input: process.stdin, terminal: false });
const lines = terminal[Symbol.asyncIterator]();

async function ask(prompt) {
  process.stdout.write(prompt);
  const { value } = await lines.next();
  if (!process.stdin.isTTY || value === undefined) console.log(value ?? '');
  return value;
}

console.log(`Working in ${workspace}. /undo takes back the last change, and /quit ends.`);
try {
  const opening = model ? undefined : 'Clear the temporary files.';
  await chat({ gate, workspace, model: model ?? scriptedModel(SCRIPT), opening, ask, print: console.log });
} finally {
  terminal.close();
  await gate.close();
}
