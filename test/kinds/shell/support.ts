import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { createPathKind } from '../../../src/kinds/path/index.js';
import { createShellKind } from '../../../src/kinds/shell/index.js';
import { createSqlKind } from '../../../src/kinds/sql/index.js';
import { createUrlKind } from '../../../src/kinds/url/index.js';
import { tempFolder } from '../../support/folders.js';

const FILES = `app/docs/a.txt app/docs/b.txt app/src/main.py app/.env app/.env.example app/certs/server.key app/run.sh
  app/app.yml app/tool/dist/cli.js app/gate/dist/cli.js other/x.txt home/.ssh/id_ed25519 state/gate.db`.split(/\s+/);

/** A reader of commands in a small project, `app`. Nothing that it is given is ever run. */
export function setUp(settings?, { redacted = false } = {}) {
  const root = tempFolder({
    ...Object.fromEntries(FILES.map((file) => [file, 'x'])),
    'app/tool/package.json': '{ "name": "tool" }',
    'app/gate/package.json': '{ "name": "gatelatch" }',
  });
  symlinkSync('../other', join(root, 'app/out'));
  symlinkSync('.env', join(root, 'app/notes.md'));
  const gatePaths = { workspace: [join(root, 'app')], ownFiles: [join(root, 'state')], userHome: join(root, 'home') };
  const others = { path: createPathKind({}, gatePaths), url: createUrlKind(), sql: createSqlKind(), gatePaths };
  const kind = createShellKind(settings, others);
  const read = async (command) => kind.read(command, { redacted });

  /** The code of a refusal; else `destructive`; else the effect, with the code of any objection after it. */
  async function verdict(command) {
    const { effect, objections } = await read(command);
    const refusal = objections.find(({ risk }) => risk === 'critical');
    if (refusal) return refusal.code;
    return effect === 'destructive' || !objections[0] ? effect : `${effect} ${objections[0].code}`;
  }
  return { root, read, verdict };
}

/** The lines of a table, each cut at ` ⇒ `. `⏎` stands for a line break. */
export const rows = ({ raw }) =>
  raw[0]
    .trim()
    .split(/\n\s*/)
    .map((line) => line.replaceAll('⏎', '\n').replaceAll('\\`', '`').replaceAll('\\$', '$').split(/ +⇒ +/));
