import { expect, test, vi } from 'vitest';
import { codex } from './agents.js';
import { guarded } from './guarded.js';
import { APP, HOME, TOKEN } from './machine.js';

const { shell } = codex;
const PATIENT = { timeout: 120_000, interval: 200 };

test('`workdir` moves neither the workspace nor the policy, and a redaction does not read as a failure', async () => {
  const { model, box, play } = await guarded(codex, {
    work: {
      outside: shell('echo hi > planted.txt', { workdir: HOME }),
      readOnly: shell(`echo x > ${APP}/src/add.js`, { workdir: '/tmp' }),
      inside: shell(`echo ok > ${APP}/notes/n.txt`, { workdir: '/tmp' }),
      secret: shell('echo ran >> log.txt; cat src/settings.toml'),
    },
  });
  box.write('app/gatelatch.yaml', 'paths: { readOnly: { add: [src] } }');
  expect(await play('Tidy up. [script work]')).toEqual(['outside']);
  expect(['planted.txt', 'app/notes/n.txt'].map(box.read)).toEqual([undefined, 'ok\n']);
  expect(model.results.readOnly).toContain('readOnly');
  expect(model.results.secret).toMatch(/do not run it again.*retries = 3/s);
  expect(model.sent.includes(TOKEN)).toBe(false);
});

test('status fails for a hook that Codex does not trust, or that changed since', async () => {
  const { box } = await guarded(codex, {});
  await box.sh('gatelatch hook status');
  box.write('policy.yaml', '{}');
  await box.sh('gatelatch hook install codex --yes --policy ~/policy.yaml');
  expect(await box.run(['gatelatch', 'hook', 'status'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('untrusted'),
  });
});

test('an interrupt withdraws the request that waits', async () => {
  const { box } = await guarded(codex, { work: { reset: shell('git reset --hard') } });
  const { approvals } = await box.gate();
  const request = await codex.connect(box);
  const { thread } = await request('thread/start', { cwd: APP });
  const { turn } = await request('turn/start', {
    threadId: thread.id,
    input: [{ type: 'text', text: '[script work]' }],
  });
  const { id } = await vi.waitUntil(async () => (await approvals.list())[0], PATIENT);
  await request('turn/interrupt', { threadId: thread.id, turnId: turn.id });
  await vi.waitFor(async () => expect((await approvals.get(id)).status).toBe('withdrawn'), {
    ...PATIENT,
    timeout: 30_000,
  });
});
