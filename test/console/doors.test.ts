// What the console shows of a call that came through the MCP gateway, a hook, or the sample.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { workplace } from '../hooks/support.js';
import { filesystem, machine, statusOf } from '../mcp/support.js';
import { tempFolder } from '../support/folders.js';
import { eventually, inBrowser, openConsole, openPage } from './support.js';

const LINES = Array.from({ length: 200 }, (_, index) => `line number ${index}\n`).join('');
const changes = (request) => eventually(() => request.locator('.diff :is(.removed, .added)').allTextContents());
const sharing = (home) => ({ home, store: join(home, 'gate.db') });

inBrowser('a file change', () => {
  it('has a diff through the MCP gateway, where a folder grant covers edits and ends with the client', async () => {
    const { folder, env, stdio } = machine({ 'docs/long.txt': LINES, 'other/a.txt': 'one\n' });
    const { page, see, press, request, dialog, visit } = await openConsole(sharing(env.GATELATCH_HOME));
    const { call, client } = await stdio({ policy: { servers: { files: filesystem(folder) }, mcp: { hold: 0 } } });
    const open = async (...proposal) =>
      visit(`approvals/${(await call(...proposal))._meta['gatelatch/outcome'].approvalId}`);
    const edit = (path, oldText) => ['edit_file', { path, edits: [{ oldText, newText: 'last' }] }];

    await open('write_file', { path: 'docs/long.txt', content: LINES.replace('line number 70\n', '') });
    await changes(request).toEqual(['-line number 70']);
    await open('write_file', { path: 'docs/new.txt', content: 'Hello.\n' });
    await changes(request).toEqual(['+Hello.']);
    expect(await request.getByText('Destructive').count()).toBe(0);
    await press('Remember…');
    await dialog.getByRole('radio', { name: /This folder.*writing and editing/ }).check();
    await see('when this MCP client disconnects', dialog);
    await press('Approve and remember');
    await see('Approved and remembered');
    expect(statusOf(await call(...edit('docs/long.txt', 'number 199')))).toBe('ok');
    expect(statusOf(await call('move_file', { source: 'docs/long.txt', destination: 'docs/b.txt' }))).toBe('pending');

    await open(...edit('other/a.txt', 'one'));
    await changes(request).toEqual(['-one', '+last']);
    const waiting = page.url();
    await visit('grants');
    await see('When its client disconnects');
    await client.close();
    await see('No grants');
    await page.goto(waiting);
    await see('The client that asked has gone', request);
    expect(readFileSync(join(folder, 'other/a.txt'), 'utf8')).toBe('one\n');
  });

  it("has a diff through a coding agent's hook", async () => {
    const { state, project, raw, cli } = workplace('gemini', { 'long.txt': LINES });
    const { press, request, see } = await openConsole(sharing(state));
    const policy = join(tempFolder({ 'p.json': '{"tools":{"*":{"risk":"high"}}}' }), 'p.json');
    const file_path = join(project, 'long.txt');
    const flags = ['--policy', policy];
    const gemini = (tool_name, input) =>
      raw({ hook_event_name: 'BeforeTool', tool_name, tool_input: { file_path, ...input } }, { flags });
    const command = '*** Begin Patch\n*** Update File: long.txt\n@@\n-line number 3\n+three\n*** End Patch\n';
    const patch = {
      hook_event_name: 'PreToolUse',
      tool_name: 'apply_patch',
      tool_use_id: 'p',
      tool_input: { command },
    };
    const codex = () =>
      cli(['hook', 'codex', ...flags], { input: JSON.stringify({ session_id: 's', cwd: project, ...patch }) });

    for (const [send, expected] of [
      [() => gemini('write_file', { content: LINES.replace('line number 70\n', '') }), ['-line number 70']],
      [() => gemini('replace', { old_string: 'number 199', new_string: '$&' }), ['-line number 199', '+line $&']],
      [() => gemini('replace', { old_string: 'absent', new_string: 'x' }), ['-absent', '+x']],
      [codex, ['-line number 3', '+three']],
    ]) {
      const hook = send();
      await changes(request).toEqual(expected);
      await press('Reject…');
      await press('Reject');
      expect((await hook).stdout).toContain('rejected');
      await see('Nothing is waiting');
    }
  });
});

inBrowser('the sample', () => {
  it('opens on the payment, prints what the agent was told, and says how to get a link', async () => {
    const child = spawn(process.execPath, ['examples/sample/main.mjs', '--port', '0']);
    onTestFinished(() => child.kill() && once(child, 'exit'));
    let printed = '';
    child.stdout.on('data', (text) => {
      printed += text;
    });
    await eventually(() => printed).toContain('Press Enter');
    const [link] = /http:\S+/.exec(printed);
    const { page, see, press, request, visit } = await openPage(new URL(link).origin);
    await visit('approvals');
    await see('press Enter in the terminal');
    expect(await page.getByText('gatelatch token').count()).toBe(0);

    await page.goto(link);
    for (const text of ['pay_invoice', 'changed banks', 'ibanOnFile']) await see(text, request);
    await press('Reject…');
    await page.getByLabel('Reason').fill('Ring the supplier first');
    await press('Reject');
    await eventually(() => printed).toMatch(/pay_invoice did not run.*Ring the supplier first/s);
  });
});
