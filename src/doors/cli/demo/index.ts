import { execSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkAndOpen } from '../../../gate/create.js';
import { FILES, PAGE, SCENARIOS } from './scenarios.js';
import { DemoSession } from './session.js';

/** Runs the scenarios on a temporary gate, store, folder and web server. */
export async function runDemo(): Promise<void> {
  // A reader such as `head` may close the pipe early. The demo goes on, so that its folder is removed.
  process.stdout.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'gatelatch-demo-')));
  const workspace = join(folder, 'work');
  mkdirSync(workspace);
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(workspace, name), content);
  const site = createServer((_, response) => response.setHeader('content-type', 'text/plain').end(PAGE));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;

  const gate = await checkAndOpen({
    home: join(folder, 'state'),
    store: join(folder, 'state', 'gate.db'),
    policy: {
      workspace,
      groups: ['files', 'net', 'sys'],
      agents: { assistant: { tools: ['file_*', 'http_get', 'send_mail', 'run_command'] } },
      urls: { allowLoopback: true },
    },
    tools: {
      run_command: {
        args: { command: { kind: 'shell' } },
        run: ({ command }) => execSync(command, { cwd: workspace, encoding: 'utf8' }),
      },
      send_mail: {
        risk: 'medium',
        external: true,
        input: { type: 'object', properties: { to: { type: 'string' }, body: { type: 'string' } } },
        run: ({ to, body }) => writeFileSync(join(folder, 'outbox.txt'), `${to}\n${body}\n`, { flag: 'a' }),
      },
    },
  });
  try {
    const has = (file: string): boolean => existsSync(join(workspace, file));
    const context = { gate, page: `http://${host}/release-notes`, has };
    for (const [index, { title, play }] of SCENARIOS.entries()) {
      await play(await DemoSession.open(gate, `${index + 1}. ${title}`, workspace), context);
    }
  } finally {
    await gate.close();
    site.close();
    rmSync(folder, { recursive: true, force: true });
  }
}
