import { z } from 'zod';

const patterns = z.array(z.string().min(1).max(1024));
const verdict = z.enum(['allow', 'ask', 'deny']);

const list = z
  .strictObject({
    add: patterns.describe(
      'More names, such as `*.vault` or `deploy/keys`. A leading `/` or `~/` anchors one. Default: none.',
    ),
    except: patterns.describe('Names taken off the list; `*` takes off all. Default: none.'),
  })
  .partial();

export const paths = z
  .strictObject({
    secret: list.describe('Files that no call may touch. Default: keys, `.env` files and credential stores.'),
    system: list.describe(
      'System folders. Default: `/etc`, `/usr`, `/var` and the like. The same keys as `paths.secret`.',
    ),
    config: list.describe(
      'Files that need approval to change. Default: `.yml`, `.properties`, `package.json` and the like. The same keys as `paths.secret`.',
    ),
    runsLater: list.describe(
      "Files that run later, and always need approval to change. Default: git hooks, shell profiles, agents' settings. The same keys as `paths.secret`.",
    ),
    readOnly: list.describe(
      'Files that may be read but never changed. Default: none. The same keys as `paths.secret`.',
    ),
    readOutside: verdict.describe(
      'Reading an ordinary file outside the workspace. Default `deny`, and `ask` in a shell command.',
    ),
    writeOutside: verdict.describe(
      'Changing an ordinary file outside the workspace. Default `deny`, and `ask` in a shell command.',
    ),
    readSystem: verdict.describe('Reading an ordinary file in a system folder. Default `deny`.'),
    writeSystem: verdict.exclude(['allow']).describe('Changing a file in a system folder. Default `deny`.'),
    writeConfig: verdict.describe('Changing a configuration file. Default `ask`.'),
    createEnv: verdict
      .exclude(['allow'])
      .describe('Creating a `.env` file, or appending to one in a command. Default `deny`.'),
    worktrees: z
      .boolean()
      .describe("Whether the other worktrees of a workspace's git repository count as workspace. Default false."),
  })
  .partial();

export type PathSettings = z.infer<typeof paths>;
export type PathListSettings = z.infer<typeof list>;
