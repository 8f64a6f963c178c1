import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/hosts/*.hosts.ts'],
    setupFiles: ['test/support/setup.ts'],
    testTimeout: 480_000,
    fileParallelism: false,
  },
});
