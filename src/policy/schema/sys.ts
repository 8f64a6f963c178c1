import { z } from 'zod';
import { name } from './common.js';

const variables = z.record(z.string().regex(/^[A-Za-z_]\w*$/), z.string());

const service = z.strictObject({
  command: z
    .tuple([z.string().min(1)], z.string())
    .describe("The program and its arguments. It runs in the policy's folder, with no shell and no sandbox."),
  env: variables.optional().describe('Variables besides `PATH`, `HOME`, the locale and the session bus. Default none.'),
});

const sandbox = z
  .strictObject({
    readable: z.array(z.string().min(1)).describe('More files and folders that commands may read. Default none.'),
    env: variables.describe('More environment variables for commands. Default none.'),
  })
  .partial();

export const sys = z
  .strictObject({
    services: z.record(name, service).describe('What `process_restart` may restart, by name. Default none.'),
    sandbox: sandbox.describe('Additions to what `shell_exec` sees.'),
    maxOutputBytes: z.int().positive().describe("The most kept of each of a command's two streams. Default 262144."),
  })
  .partial();
