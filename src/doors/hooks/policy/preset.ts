import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realLocation } from '../../../kinds/path/locate.js';
import type { PolicyDocument } from '../../../policy/schema/index.js';
import { HOSTS, userFolderOf } from '../hosts.js';

const GATE_PORT = 7437;
const DAY_SECONDS = 86_400;
const MANAGED_SETTINGS = ['/etc/claude-code', '/Library/Application Support/ClaudeCode', '/etc/codex'];

/** Both hosts' settings: by name in any folder, and by where the user's and the project's really lie. */
function hookSettings(project: string): string[] {
  return Object.values(HOSTS).flatMap((host) =>
    host.settings.flatMap((name) => {
      const files = [join(userFolderOf(host), name), join(project, host.folder, name)];
      return [`${host.folder}/${name}`, ...new Set(files.flatMap((file) => [file, realLocation(file)]))];
    }),
  );
}

/** The coding preset, which the user's policy is laid over. `program` is the folder that the hook's own code is in. */
export function codingPreset(project: string, program: string): PolicyDocument {
  return {
    workspace: [project, tmpdir(), '/tmp', join(userFolderOf(HOSTS['claude-code']), 'plans')],
    paths: {
      readOutside: 'allow',
      readSystem: 'allow',
      writeOutside: 'ask',
      writeSystem: 'ask',
      writeConfig: 'allow',
      createEnv: 'ask',
      readOnly: { add: [...hookSettings(project), ...MANAGED_SETTINGS, program] },
    },
    urls: { allowLoopback: true, denyHosts: [`localhost:${GATE_PORT}`] },
    shell: { wildcardWrites: 'allow' },
    sql: { drop: 'ask' },
    limits: {
      turn: { calls: 10_000, seconds: DAY_SECONDS },
      run: { seconds: 30 * DAY_SECONDS },
      rate: { perTool: 1200, total: 2400 },
      loop: 20,
    },
  };
}
