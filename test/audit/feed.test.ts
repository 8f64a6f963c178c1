import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { eventually, sessionOf, started, testServer } from '../server/support.js';
import { sqlite, useBackends } from '../store/backends.js';
import { CLI } from '../support/gate.js';
import { openLog } from './logs.js';

const placesOf = (entries) => entries.map(({ tenant, seq }) => `${tenant}${seq}`);

/** A collector that answers with each of `statuses` in turn, and then accepts. */
async function collector(statuses = []) {
  const posts = [];
  const server = createServer(async (request, response) => {
    const status = statuses.shift() ?? 200;
    const { resourceLogs } = JSON.parse(Buffer.concat(await request.toArray()).toString());
    posts.push({ status, headers: request.headers, records: resourceLogs[0].scopeLogs[0].logRecords });
    response.writeHead(status).end('{}');
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  const accepted = () => posts.flatMap(({ status, records }) => (status === 200 ? records : []));
  const places = () => placesOf(accepted().map(({ body }) => JSON.parse(body.stringValue)));
  return { url: `http://127.0.0.1:${server.address().port}/v1/logs`, posts, accepted, places };
}

describe.each(useBackends())('$name', (backend) => {
  test('a cursor gives each entry once, in order, whichever node writes and reads', async () => {
    const first = await openLog(backend);
    const nodes = [first, await openLog(backend, first)];
    let isWriting = true;
    const writers = nodes.flatMap((node) =>
      ['a', 'b', 'c'].map(async (tenant) => {
        for (let round = 0; round < 10; round++) await node.append(2, {}, tenant);
      }),
    );
    void Promise.all(writers).then(() => (isWriting = false));
    const seen = [];
    for (let [turn, after, more] = [0, undefined, true]; more; turn++) {
      const wasWriting = isWriting;
      const page = await nodes[turn % 2].audit.feed({ after, limit: 7 });
      seen.push(...page.entries);
      [after, more] = [page.cursor, page.more || wasWriting];
    }
    for (const tenant of ['a', 'b', 'c']) {
      const seqs = seen.filter((entry) => entry.tenant === tenant).map(({ seq }) => seq);
      expect(seqs).toEqual(Array.from({ length: 40 }, (_, index) => index + 1));
    }
  });

  test('the push survives a refusal and a restart, and two nodes do not both send', async () => {
    vi.spyOn(process, 'emitWarning').mockReturnValue();
    const { url, posts, accepted, places } = await collector([503]);
    const settings = { otlp: { url, headers: { authorization: 'Bearer x' } } };
    const before = await openLog(backend, { settings });
    await before.append(2);
    await before.audit.close();
    expect(process.emitWarning).toHaveBeenCalledWith(expect.stringContaining('answered 503'), 'GatelatchWarning');

    const options = { ...before, settings: { ...settings, interval: 0.02 } };
    const nodes = [await openLog(backend, options), await openLog(backend, options)];
    await nodes[1].append(1, { category: 'security' }, 'u');
    await eventually(() => expect(places()).toContain('u1'));
    await Promise.all(nodes.map(({ audit }) => audit.close()));
    expect(places().sort()).toEqual(['t1', 't2', 'u1']);
    expect(posts[1].headers).toMatchObject({ authorization: 'Bearer x', 'content-type': 'application/json' });
    expect(accepted().find(({ severityText }) => severityText === 'WARN')).toMatchObject({
      timeUnixNano: expect.stringMatching(/^\d{19}$/),
      attributes: expect.arrayContaining([{ key: 'gatelatch.seq', value: { intValue: '1' } }]),
    });
  });
});

test('after a restore, a cursor starts the tenant again rather than skip what is new', async () => {
  vi.spyOn(process, 'emitWarning').mockReturnValue();
  const { audit, append, tamper } = await openLog(sqlite);
  await append(3);
  const { cursor } = await audit.feed();
  expect((await audit.feed({ after: cursor })).entries).toEqual([]);
  await tamper('DELETE FROM audit_log WHERE seq > 1');
  await append(2, { later: true });
  expect(placesOf((await audit.feed({ after: cursor })).entries)).toEqual(['t1', 't2', 't3']);
  await expect(audit.feed({ after: 'nonsense' })).rejects.toMatchObject({ code: 'invalid_query' });
});

test("only an operator's credential with `all-tenants` reads other tenants' log and metrics", async () => {
  const { as } = await testServer();
  for (const tenant of ['acme', 'zenith']) {
    const agent = await as('agent', { tenant });
    await agent(`POST ${await sessionOf(agent)}/calls`, { tool: 'look' });
  }
  const tenantsIn = ({ body }) => body.items.map(({ tenant }) => tenant).sort();
  const siem = await as(['auditor', 'all-tenants']);
  const page = await siem('GET /v1/audit/feed?tenants=all&event=call.ok');
  expect(tenantsIn(page)).toEqual(['acme', 'zenith']);
  const next = await siem('POST /v1/audit/feed', { tenants: 'all', after: page.body.cursor });
  expect(next.body).toMatchObject({ items: [], more: false });
  const metrics = (await siem('GET /metrics?tenants=all')).body;
  expect(metrics.match(/^gatelatch_calls_total.*tenant="(acme|zenith)".* 1$/gm)).toHaveLength(2);
  expect(metrics.match(/^# TYPE gatelatch_calls_total/gm)).toHaveLength(1);

  const outsider = await as(['auditor', 'all-tenants'], { tenant: 'acme' });
  for (const caller of [outsider, await as('auditor'), await as(['agent', 'all-tenants'])]) {
    for (const path of ['/v1/audit/feed', '/metrics'])
      expect((await caller(`GET ${path}?tenants=all`)).status).toBe(403);
  }
  expect(tenantsIn(await outsider('GET /v1/audit/feed?event=call.ok'))).toEqual(['acme']);
});

test('`audit list --follow` prints new entries, and with --cursor goes on after a restart', async () => {
  const { append, location, home } = await openLog(sqlite);
  const file = join(home, 'place');
  const follow = (...more) =>
    started(process.execPath, [CLI, 'audit', 'list', '-f', '--json', '--store', location, ...more]);
  const printed = ({ output }) => placesOf(output.stdout.trim().split('\n').map(JSON.parse));
  await append(2);
  const first = follow('--cursor', file);
  await eventually(() => expect(existsSync(file)).toBe(true));
  const place = readFileSync(file, 'utf8');
  await append(1, {}, 'u');
  await eventually(() => expect(readFileSync(file, 'utf8')).not.toBe(place));
  first.child.kill('SIGKILL');
  await first.exited;
  expect(printed(first)).toEqual(['t1', 't2', 'u1']);

  await append(1);
  const [second, tail] = [follow('--cursor', file), follow('--limit', '1')];
  await eventually(() => expect([printed(second), printed(tail)]).toEqual([['t3'], ['t3']]));
  await append(1);
  await eventually(() => expect(printed(tail)).toEqual(['t3', 't4']));
});
