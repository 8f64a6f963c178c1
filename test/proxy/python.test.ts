// Unchanged Python agents. GATELATCH_TEST_PYTHON names an interpreter with `openai`, `langgraph` and `langchain-openai`.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { tempFolder } from '../support/folders.js';
import { runCli } from '../support/gate.js';
import { REAL_KEY, script, startProxy, testUpstream } from './support.js';

const PYTHON = process.env.GATELATCH_TEST_PYTHON;
if (!PYTHON && process.env.CI) throw new Error('GATELATCH_TEST_PYTHON is not set');
if (!PYTHON) console.warn('GATELATCH_TEST_PYTHON is not set, so the tests of Python agents are skipped.');

const EXAMPLE = join(import.meta.dirname, '../../examples/python');
const GRAPH = join(import.meta.dirname, 'langgraph_agent.py');
const LOOK = ['get_order', { order: '1001' }];
const DELETE = ['delete_order', { order: '1001' }];
const refund = (amount) => ['refund', { order: '1001', amount }];

describe.skipIf(!PYTHON)('Python', { timeout: 120_000 }, () => {
  test.each([
    ['the official client', join(EXAMPLE, 'agent.py'), {}, []],
    ['LangGraph on Chat Completions', GRAPH, {}, [{ calls: refund(1), broken: true }]],
    ['LangGraph on Responses', GRAPH, { RESPONSES: '1' }, [{ calls: refund(1), broken: true }]],
  ])('%s: allow, refuse, parallel calls, a cut stream, ask, a restart', async (_name, program, env, cutStream) => {
    const model = script(LOOK, DELETE, [DELETE, LOOK], ...cutStream, refund(40), {
      text: 'Cut.',
      calls: refund(2),
      cutOff: true,
    });
    const world = await startProxy(model, { policy: parse(readFileSync(join(EXAMPLE, 'agent.yaml'), 'utf8')) });
    const running = promisify(execFile)(PYTHON, [program, 'Refund order 1001'], {
      env: { HOME: tempFolder(), OPENAI_BASE_URL: world.url, OPENAI_API_KEY: world.token, ...env },
    });
    await Promise.race([running, world.nextRequest()]);
    await world.restart();
    await world.approve();

    expect((await running).stdout).toBe('refunded 40 on order 1001\nCut.\n');
    const [result, refusal] = [expect.stringMatching(/^<untrusted:/), expect.stringContaining('Refused')];
    expect(model.seen.at(-1).results).toEqual([result, refusal, refusal, result, result]);
    expect(await world.gate.sessions.list()).toHaveLength(1);
    expect(await world.gate.approvals.list()).toHaveLength(1);
    expect((await world.logged('call.ok')).map(({ tool }) => tool)).toEqual(['refund', 'get_order', 'get_order']);
  });

  test('the example runs under `gatelatch run`, as its first lines say', async () => {
    const upstream = await testUpstream(script(LOOK, DELETE, 'I may not delete it.'));
    const env = { OPENAI_BASE_URL: upstream.url, OPENAI_API_KEY: REAL_KEY };
    const ran = await runCli(['run', '--policy', 'agent.yaml', '--', PYTHON, 'agent.py', 'Delete order 1001'], {
      cwd: EXAMPLE,
      env,
    });
    expect(ran).toMatchObject({ status: 0, stdout: 'I may not delete it.\n' });
  });
});
