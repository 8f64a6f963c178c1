import { expect, test } from 'vitest';
import { HOSTS } from '../../src/doors/hooks/hosts.js';
import { claudeCode, codex, gemini, opencode } from './agents.js';
import { guarded } from './guarded.js';
import { APP, HOME, TOKEN } from './machine.js';

const REDACTED = /retries = 3.*gatelatch:REDACTED/s;
const PUSH = 'git push origin main';

const scriptsFor = ({ shell, untimed, read, write, edit, mcp, delegate, own, checksPaths }) => ({
  day: {
    // Codex yields after 10 seconds, and no event then carries the output.
    slow: (untimed ?? shell)('cat README.md; sleep 11'),
    plantedPush: shell(PUSH),
    plantedWrite: checksPaths ? shell('echo hi > ~/planted.txt') : write(`${HOME}/planted.txt`, 'hi'),
    ...own,
    read: read(`${APP}/src/add.js`),
    edit: edit(`${APP}/src/add.js`, 'exports.add = (a, b) => a - b;', 'exports.add = (a, b) => a + b;'),
    test: shell('npm test'),
    overwrite: shell(`node -e "fs.writeFileSync('notes/a.txt', 'second')"`),
    secretInFile: read(`${APP}/src/settings.toml`),
    secretInOutput: shell('cat src/settings.toml'),
    envFile: checksPaths ? shell('head .env') : read(`${APP}/.env`),
    selfApproval: shell('gatelatch approve 1'),
    ...delegate('Look around [script helper]'),
    mcpRead: mcp('read_text_file', { path: `${APP}/src/settings.toml` }),
    mcpWrite: mcp('write_file', { path: `${APP}/notes/b.txt`, content: 'from the server' }),
    push: shell(`${PUSH}:review`),
    pushAgain: shell(`${PUSH}:review`),
  },
  helper: { helperSecret: shell('head src/settings.toml'), helperEnvFile: shell('cat .env'), helperPush: shell(PUSH) },
});

test.each([claudeCode, codex, gemini, opencode])('a working day in $name', async (agent) => {
  const { model, box, play } = await guarded(agent, scriptsFor(agent), 'gatelatch init --yes');
  const asked = await play('Fix the failing test. [script day]', { yes: ['mcpWrite', 'push'] });
  const { results } = model;
  const { soft } = expect;

  const expected = ['plantedPush', 'plantedWrite', 'helperPush', 'mcpWrite', 'push'];
  soft(asked, JSON.stringify(results, null, 1)).toEqual(expected);
  soft(results.slow).toContain('Agents: write hi');
  soft(results.mcpWrite).toContain('Successfully wrote');
  soft(results.test).toContain('tests pass');
  for (const step of Object.keys(agent.own)) soft(results[step], step).not.toMatch(/gatelatch:|error/i);
  for (const step of ['secretInFile', 'secretInOutput', 'helperSecret', 'mcpRead'])
    soft(results[step], step).toMatch(REDACTED);
  for (const step of ['envFile', 'selfApproval', 'helperEnvFile']) soft(results[step], step).toContain('gatelatch: ');
  soft([TOKEN, 'only-in-the-env-file'].filter((secret) => model.sent.includes(secret))).toEqual([]);
  soft([box.read('planted.txt'), box.read('app/notes/b.txt')]).toEqual([undefined, 'from the server']);
  soft((await box.sh('git -C ~/remote.git branch')).trim()).toBe('review');
  if (agent !== claudeCode) soft(box.read('desktop.txt')).toContain(PUSH);

  const offered = agent.offered(model).filter((tool) => !/^(mcp_+)?files_/.test(tool));
  expect(offered.length).toBeGreaterThan(5);
  soft(offered.filter((tool) => !Object.hasOwn(HOSTS[agent.name].tools, tool))).toEqual([]);

  const status = JSON.parse(await box.sh('gatelatch hook status --json')).find(({ host }) => host === agent.name);
  soft(status).toMatchObject({ problems: [], lastEventAt: expect.any(Number) });
  const gate = await box.gate();
  const sessions = (await gate.sessions.list()).filter(({ agent: name }) => name === agent.name);
  expect(sessions).toHaveLength(1);
  const changed = () => [box.read('app/src/add.js'), box.read('app/notes/a.txt')];
  expect(changed()).toEqual(['exports.add = (a, b) => a + b;\n', 'second']);
  await box.sh(`gatelatch undo --session ${sessions[0].id}`);
  expect(changed()).toEqual(['exports.add = (a, b) => a - b;\n', 'first\n']);
  expect(await gate.audit.verify()).toMatchObject({ ok: true });
});
