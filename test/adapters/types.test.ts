import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { runNode } from '../support/gate.js';
import { IS_LATEST } from './script.js';

test('a typed agent of each framework keeps its types under the built package', async () => {
  const project = tempFolder({ 'package.json': '{ "type": "module" }' });
  // A copy, so that the package's declarations find the same frameworks as the sample does.
  for (const part of ['package.json', 'dist/types'])
    cpSync(part, join(project, 'node_modules/gatelatch', part), { recursive: true });
  cpSync('test/adapters/typed-sample.ts', join(project, 'sample.ts'));
  const packages = new Map();
  for (const folder of ['node_modules', ...(IS_LATEST ? ['test/adapters/latest/node_modules'] : [])])
    for (const name of readdirSync(folder))
      if (name !== '@types' || !packages.has(name)) packages.set(name, resolve(folder, name));
  for (const [name, path] of packages) symlinkSync(path, join(project, 'node_modules', name));

  const flags = '--noEmit --strict --skipLibCheck --module nodenext --target es2023 --types node sample.ts'.split(' ');
  const compiled = await runNode([resolve('node_modules/typescript/bin/tsc'), ...flags], { cwd: project });
  expect(compiled).toMatchObject({ status: 0, stdout: '' });
}, 600_000);
