import { join } from 'node:path';
import { createPathKind } from '../../src/kinds/path/index.js';
import { createScreen } from '../../src/screen/index.js';
import { tempFolder } from '../support/folders.js';

/**
 * Built-in tools without a gate in front, to show what holds when the gate's own check has been outrun.
 * `files` are laid out in a home folder whose `work` is the workspace.
 */
export function bareTools(makeTools, files = {}, document = {}) {
  const userHome = tempFolder({ 'work/.keep': '', ...files });
  const work = join(userHome, 'work');
  const gatePaths = { workspace: [work], ownFiles: [join(work, 'state'), join(work, 'gate.db')], userHome };
  const tools = makeTools({
    policy: { document, folder: userHome },
    gatePaths,
    path: createPathKind(document.paths, gatePaths),
    screen: createScreen({ scan: 'none', secrets: [] }),
  });
  const run = async (name, args, context = {}) =>
    tools[name].run(args, { readings: [], signal: new AbortController().signal, ...context });
  return { tools, run, userHome, work, at: (name) => join(work, name) };
}
