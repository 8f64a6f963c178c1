import { z } from 'zod';
import { names } from './common.js';

const askOrAllow = z.enum(['ask', 'allow']);

const program = z.strictObject({
  effect: z
    .enum(['read', 'write', 'destructive', 'critical'])
    .optional()
    .describe('What it does; `critical` is denied. Default: `write`.'),
  operands: z
    .enum(['text', 'read', 'write', 'delete', 'url', 'command'])
    .optional()
    .describe(
      'What its operands are: text, files that it reads, writes or deletes, URLs, or a command that it runs. ' +
        'Default: `read` for a read; otherwise they are checked only against the secret files and those of the gate.',
    ),
  valueFlags: names.optional().describe('Flags that take a value, which is then not an operand. Default: none.'),
  writeFlags: names.optional().describe('Flags that make it a write. Default: none.'),
  destructiveFlags: names.optional().describe('Flags that make it destructive. Default: none.'),
  network: z
    .enum(['fetch', 'send'])
    .optional()
    .describe('Whether it fetches from the network, or may send to it. Default: neither.'),
});

export const shell = z.strictObject({
  programs: z
    .record(z.string().regex(/^\S+( \S+)*$/), program)
    .optional()
    .describe(
      'Programs by name, with any subcommands after it (`make lint`). An entry replaces what is built in for the ' +
        'commands that start with those words. Default: none.',
    ),
  unknownReads: askOrAllow
    .optional()
    .describe('A read of a file whose name is known only as the command runs (`cat "$FILE"`). Default: `ask`.'),
  unknownWrites: askOrAllow
    .optional()
    .describe('A change to files that are known only as the command runs (`> "$FILE"`, `xargs`). Default: `ask`.'),
  wildcardWrites: askOrAllow
    .optional()
    .describe(
      'A change to the files that a wildcard matches, each of which is checked. Deleting them is destructive all the same. Default: `ask`.',
    ),
  listedFiles: askOrAllow
    .optional()
    .describe(
      'Editing the files that a search or git lists (`grep -l … | xargs sed -i`). Default: as `unknownWrites`.',
    ),
  cleanUp: askOrAllow
    .optional()
    .describe('Deleting build output, caches, dependencies and temporary files in the workspace. Default: `ask`.'),
  namedDeletions: askOrAllow
    .optional()
    .describe(
      'Deleting what the user asked to, or what the agent made in this session, if it can be undone. Default: `ask`.',
    ),
  loadEnv: askOrAllow
    .optional()
    .describe("Loading a workspace's `.env` file into a program (`source .env`, `--env-file`). Default: `ask`."),
});

export type ShellSettings = z.infer<typeof shell>;
