// The adapters' tests, with this folder's packages in place of the root's.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import base from '../../../vitest.config.ts';

const manifest = fileURLToPath(new URL('package.json', import.meta.url));
const packages = Object.keys(JSON.parse(readFileSync(manifest, 'utf8')).dependencies);

export default {
  plugins: [
    {
      name: 'latest-frameworks',
      enforce: 'pre',
      resolveId(id) {
        if (packages.some((name) => id === name || id.startsWith(`${name}/`))) return this.resolve(id, manifest);
      },
    },
  ],
  test: { ...base.test, include: ['test/adapters/*.test.ts'], env: { FRAMEWORKS: 'latest' } },
};
