// Redaction by value, as the project's secrets and folders grow, and by layout, as the result does.
import assert from 'node:assert/strict';
import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { growth, LINEAR, openGate } from '../growth.mjs';
import { scratch } from '../measure.mjs';

const secretOf = (index) => hash('sha256', String(index), 'base64url').slice(0, 24);
const linesOf = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

async function byValue(secrets, packages) {
  const workspace = scratch();
  writeFileSync(
    join(workspace, '.env'),
    linesOf(secrets, (index) => `SERVICE_${index}_TOKEN=${secretOf(index)}`),
  );
  for (let index = 0; index < packages; index++) mkdirSync(join(workspace, `packages/p${index}`), { recursive: true });
  const log = (lines) => `Sent ${secretOf(1)} on.\n${linesOf(lines, (index) => `Request ${index} took 12 ms.`)}`;
  writeFileSync(join(workspace, 'short.log'), log(10));
  writeFileSync(join(workspace, 'long.log'), log(2000));
  const session = await (await openGate({ workspace, groups: ['files'] })).gate.session();
  const read = (path) => async () =>
    assert.match((await session.call({ tool: 'file_read', args: { path } })).text, /Sent \S*REDACTED/);
  return { 'file_read of 10 lines': read('short.log'), 'file_read of 2,000 lines': read('long.log') };
}

/** A first line, and the row that follows it again and again. */
const LAYOUTS = {
  'a table': [' id | name | password\n----+------+---------', (index) => ` ${index} | ann | ${secretOf(index)}`],
  CSV: ['id,name,password', (index) => `${index},ann,${secretOf(index)}`],
  'coloured text': ['', (index) => `\x1b[32mAPI_TOKEN\x1b[0m=\x1b[1m${secretOf(index)}\x1b[0m`],
  'a Kubernetes Secret': ['apiVersion: v1\nkind: Secret\ndata:', (index) => `  item${index}: ${secretOf(index)}`],
  Terraform: ['', (index) => `variable "db_password_${index}" {\n  default = "${secretOf(index)}"\n}`],
  XML: ['<servers>', (index) => `<server><id>${index}</id><password>${secretOf(index)}</password></server>`],
};

async function byLayout(size) {
  const session = await (await openGate({}, { read: { effect: 'read' } })).gate.session();
  const read = (result) => async () =>
    assert.match((await session.call({ tool: 'read' }, { run: () => result })).text, /REDACTED/);
  const cases = Object.entries(LAYOUTS).map(([name, [head, row]]) => [name, read(`${head}\n${linesOf(size, row)}`)]);
  return Object.fromEntries(cases);
}

export default async function (report) {
  await growth(report, { size: 20, of: 'secrets in .env', within: LINEAR }, (secrets) => byValue(secrets, 0));
  await growth(report, { size: 20, of: 'packages', within: LINEAR }, (packages) => byValue(20, packages));
  await growth(report, { size: 100, of: 'secrets in it', within: LINEAR }, byLayout);
}
