import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { sysTools } from '../../src/tools/sys/index.js';
import { findProgram } from '../support/programs.js';
import { bareTools } from './files-environment.js';

function setUp(files, document) {
  const bare = bareTools(sysTools, files, document);
  const sh = (command, context) => bare.run('shell_exec', { command }, context);
  return { ...bare, sh, read: (name) => fs.readFileSync(bare.at(name), 'utf8') };
}

afterEach(() => vi.unstubAllEnvs());

test('with no bubblewrap it refuses and says how to get it; one in the workspace does not count', async () => {
  const { tools, at } = setUp({ 'work/bin/bwrap': '#!/bin/sh\nexit 0' });
  fs.chmodSync(at('bin/bwrap'), 0o755);
  vi.stubEnv('PATH', at('bin'));
  const execPath = process.execPath;
  process.execPath = at('bin/node');
  onTestFinished(() => {
    process.execPath = execPath;
  });
  const { ok, reason } = await tools.shell_exec.check({ command: 'true' });
  expect([ok, reason]).toEqual([false, expect.stringContaining('apt install bubblewrap')]);
  if (process.platform === 'linux') expect(reason).toContain('`bwrap` is not installed');
});

describe.runIf(findProgram('bwrap'))('the sandbox', { timeout: 30_000 }, () => {
  test('gives both streams and the exit code', async () => {
    const { sh, tools, work } = setUp();
    expect(await tools.shell_exec.check({ command: 'true' })).toEqual({ ok: true });
    const result = await sh('pwd > /dev/stdout; echo 坏 > /dev/stderr; cat; sleep 100 & exit 3');
    expect(result).toEqual({ exitCode: 3, stdout: `${work}\n`, stderr: '坏\n' });
  });

  test('takes a long command, and keeps the two ends of a long output', async () => {
    const { sh } = setUp({}, { sys: { maxOutputBytes: 100 } });
    expect((await sh(`wc -c <<'E'\n${'x'.repeat(999_999)}\nE`)).stdout).toBe('1000000\n');
    expect((await sh('seq 100000')).stdout).toMatch(
      /^1\n2\n[\d\n]+\[gatelatch:CUT:\d+-more-bytes\]\n999[\d\n]+100000\n$/,
    );
  });

  test('keeps only changes in the workspace', async () => {
    const { sh, read, userHome } = setUp({ notes: 'mine' });
    expect((await sh('echo in > a && echo x > ~/notes && echo x > /tmp/scratch')).exitCode).toBe(0);
    expect((await sh('test -w /usr/bin || test -w /etc || test -w / || test -e /tmp/scratch')).exitCode).toBe(1);
    expect([read('a'), fs.readFileSync(join(userHome, 'notes'), 'utf8')]).toEqual(['in\n', 'mine']);
  });

  test("hides secrets, the home folder, the gate's files and the environment", async () => {
    const secret = ['.ssh/id_rsa', 'notes', 'work/.env', 'work/a/b/tls.key', 'work/.aws/config', 'work/state/x'];
    const hidden = [...secret, 'work/gate.db', 'work/gate.db-wal', 'work/linked'];
    const shown = ['work/.env.example', 'work/password-policy.md', 'work/src/secrets/index.js'];
    const files = [...hidden.map((name) => [name, 'canary']), ...shown.map((name) => [name, 'plain'])];
    const { sh, at } = setUp(Object.fromEntries(files));
    fs.symlinkSync('linked', at('.env.local'));
    vi.stubEnv('SERVICE_TOKEN', 'canary');
    const { stdout } = await sh('grep -rh . ~; ln .env copy; cat copy; env; cat /proc/*/environ; ls /etc/shadow');
    expect(stdout).not.toMatch(/canary|shadow/);
    expect(stdout.match(/^plain$/gm)).toHaveLength(shown.length);
  });

  test('passes on no descriptor that leads to the host', async () => {
    const { sh } = setUp({ 'work/.git/config': '' });
    const { stdout } = await sh('for fd in /proc/[0-9]*/fd/*; do test -d $fd && echo $fd; done; echo done');
    expect(stdout).toBe('done\n');
  });

  test('reaches no server of the host, by port or by socket, but can reach its own', async () => {
    const client = `require('net').connect(+process.argv[2] || process.argv[2], process.exit).on('error', () => process.exit(7))`;
    const { sh, at, userHome } = setUp({ 'work/client.cjs': client });
    let connections = 0;
    for (const address of [{ host: '127.0.0.1', port: 0 }, at('app.sock'), join(userHome, 'agent.sock')]) {
      const server = createServer(() => connections++).listen(address);
      onTestFinished(() => server.close());
      await once(server, 'listening');
      expect((await sh(`node client.cjs ${server.address().port ?? address}`)).exitCode).toBe(7);
    }
    expect(connections).toBe(0);
    const own = `const net = require('net'); net.createServer().listen(8000, '127.0.0.1', () => net.connect(8000, '127.0.0.1', process.exit))`;
    expect((await sh(`node -e "${own}"`)).exitCode).toBe(0);
  });

  test('kills the whole tree at the time-out, and reports the output so far', async () => {
    const { sh, at } = setUp({}, { tools: { shell_exec: { timeout: 2 } } });
    const command = `setsid nohup bash -c 'trap "" TERM; flock held sleep 100' >/dev/null 2>&1 &
      until ! flock -n held true; do sleep 0.01; done; echo started; sleep 100`;
    await expect(sh(command)).rejects.toThrow(/time-out of 2 s.\nstarted/);
    expect(() => execFileSync('flock', ['-w', '5', at('held'), 'true'])).not.toThrow();
  });

  test('lets git commit under the name of the user, but not change hooks or settings', async () => {
    const gitconfig = '[user]\nname = Test "User"\nemail = user@example.com\n[github]\ntoken = canary\n';
    const { sh, at, work, read } = setUp({ '.gitconfig': gitconfig, 'work/a': '', 'work/pkg/.husky/pre-push': 'ok' });
    execFileSync('git', ['init', '-q'], { cwd: work });
    const config = read('.git/config');
    const done = await sh(
      'git add -A && git mv a pkg/a && git commit -qm one && git log --format=%an; cat ~/.gitconfig',
    );
    expect(done).toMatchObject({ stderr: '', stdout: expect.stringMatching(/^Test User\n/) });
    expect(done.stdout).not.toContain('canary');
    const refused = ['touch .git/hooks/pre-commit', 'git config core.pager x', 'mv .git old', 'mv pkg old'];
    for (const command of [...refused, 'echo x > pkg/.husky/pre-push']) {
      expect((await sh(command)).exitCode, command).not.toBe(0);
    }
    expect([read('.git/config'), read('pkg/.husky/pre-push'), fs.existsSync(at('old'))]).toEqual([config, 'ok', false]);
  });

  test('shows an .npmrc of plain options, and git passes over the files that are hidden', async () => {
    const { sh, work } = setUp({
      'work/.npmrc': '# Exact versions\r\nsave-exact=true\r\n@org:registry=https://npm.example.com/\r\n',
      'work/a/.npmrc': '//npm.example.com/:_authToken=canary',
      'work/b/.npmrc': 'registry=https://me:canary@npm.example.com',
      'work/.env': 'canary',
    });
    execFileSync('git', ['init', '-q'], { cwd: work });
    const { stdout } = await sh('git add -A && git diff && git ls-files; cat a/.npmrc b/.npmrc');
    expect(stdout).toBe('.keep\n.npmrc\n');
  });

  test("git works in a linked worktree, and cannot change the repository's hooks or its other checkouts", async () => {
    const { sh, work, userHome } = setUp({ 'main/a': '1', '.gitconfig': '[user]\nname=t\nemail=t@example.com' });
    const env = { PATH: process.env.PATH, HOME: userHome };
    const git = (line) => execFileSync('git', line.split(' '), { cwd: join(userHome, 'main'), env, encoding: 'utf8' });
    fs.rmSync(work, { recursive: true });
    for (const line of ['init -q', 'add a', 'commit -qm one', `worktree add -q -b fix ${work}`]) git(line);
    const done = await sh(
      'echo 2 > a && git commit -qam two && git tag old && git tag -d old >/dev/null && git status -s',
    );
    expect(done).toEqual({ exitCode: 0, stdout: '', stderr: '' });
    expect(git('log -1 --format=%s fix')).toBe('two\n');
    const closed = [
      'a',
      ...['hooks/x', 'config', 'HEAD', 'index', 'worktrees/work/gitdir'].map((name) => `.git/${name}`),
    ];
    const { stdout } = await sh(
      closed
        .map((name) => `test -e ~/main/${name} -o ${name} != a && echo >> ~/main/${name} && echo ${name}`)
        .join('\n'),
    );
    expect(stdout).toBe('');
  });

  test('a `.git` file does not open a repository that does not list the workspace', async () => {
    const { sh } = setUp({
      'main/.git/worktrees/x/gitdir': '/elsewhere/.git',
      'work/.git': 'gitdir: ../main/.git/worktrees/x',
    });
    expect((await sh('test -e ~/main/.git')).exitCode).toBe(1);
  });

  test('sets aside new files that would run later, and leaves a new repository alone', async () => {
    const { sh, at } = setUp({ 'work/.git/HEAD': '' });
    const { notes } = await sh(`mkdir .vscode .git/hooks; git init -q fresh
      touch .mcp.json .vscode/{tasks,extensions}.json .git/commondir .git/hooks/pre-commit`);
    const planted = ['.mcp.json', '.vscode/tasks.json', '.git/commondir', '.git/hooks'];
    expect(notes).toHaveLength(planted.length);
    expect(planted.filter((name) => fs.existsSync(at(name)))).toEqual([]);
    expect(['.vscode/extensions.json', 'fresh/.git/config'].every((name) => fs.existsSync(at(name)))).toBe(true);
  });

  test('honours paths.readOnly, sandbox.readable and sandbox.env', async () => {
    const { sh, read } = setUp(
      { 'work/vendor/a': 'kept', 'data/table': 'rows', 'data/.env': 'canary' },
      { paths: { readOnly: { add: ['vendor'] } }, sys: { sandbox: { readable: ['~/data'], env: { MODE: 'test' } } } },
    );
    const { stdout } = await sh('echo x > vendor/a; echo x > ~/data/table; cat ~/data/table ~/data/.env; echo $MODE');
    expect([stdout, read('vendor/a')]).toEqual(['rowstest\n', 'kept']);
  });

  test('runs toolchains from the home folder without showing what lies beside them', async () => {
    const { sh, userHome } = setUp({
      '.pyenv/shims/one': '#!/bin/sh\ncat ~/.pyenv/versions/1',
      '.pyenv/versions/1': 'one ',
      'sdk/bin/two': '#!/bin/sh\ncat ~/sdk/lib/2',
      'sdk/lib/2': 'two',
      '.cargo/bin/cargo': '',
      '.cargo/credentials.toml': 'canary',
      '.local/bin/tool': '',
      '.local/share/app/data': 'canary',
    });
    for (const program of ['.pyenv/shims/one', 'sdk/bin/two']) fs.chmodSync(join(userHome, program), 0o755);
    const folders = ['.pyenv/shims', 'sdk/bin', '.cargo/bin', '.local/bin', ''].map((name) => join(userHome, name));
    vi.stubEnv('PATH', [...folders, process.env.PATH].join(':'));
    expect((await sh('one; two; grep -r canary ~')).stdout).toBe('one two');
  });

  test.runIf(findProgram('python3'))('runs the installed python and npm', async () => {
    const { sh } = setUp({ 'work/package.json': '{"scripts":{"test":"python3 -c \\"import ssl; print(6 * 7)\\""}}' });
    expect(await sh('npm test --silent')).toMatchObject({ exitCode: 0, stdout: '42\n' });
  });
});
