// Installs a folder's dependencies unless they are already there, so that a fresh clone needs only `npm start` or `npm test`.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const folder = process.argv[2] ?? '.';
if (!existsSync(`${folder}/node_modules/.package-lock.json`))
  execSync('npm ci --include=dev', { cwd: folder, stdio: 'inherit' });
