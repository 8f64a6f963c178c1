import { expect, test } from 'vitest';
import { createPathKind } from '../../src/kinds/path/index.js';

const HOMES = { darwin: '/Users/ann', win32: 'C:\\Users\\ann', linux: '/home/ann' };

test.each([
  ['darwin', '/System/Volumes/Data/Users/ann/.claude.json', 'path_secret'],
  ['darwin', '/Users/ann/.ſsh/config', 'path_secret'],
  ['darwin', '/Users/ann/.kube/conﬁg', 'path_secret'],
  ['darwin', '/System/Volumes/Data/Users/ann/.ſtate/gate.db', 'path_gate_file'],
  ['darwin', '~/Library/Application Support/sops/age/keys.txt', 'path_secret'],
  ['darwin', '~/Library/Application Support/Code/User/mcp.json', 'path_secret'],
  ['darwin', '~/Library/Application Support/Code/User/settings.json', undefined],
  ['linux', '/home/ann/.ſsh/config', undefined],
  ['win32', 'C:\\Users\\ann\\.ssh\\config', 'path_secret'],
  ['win32', '~\\.claude.json', 'path_secret'],
  ['win32', '/c/Users/ann/AppData/Roaming/GitHub CLI/hosts.yml', 'path_secret'],
  ['win32', 'app\\.env::$DATA', 'path_secret'],
  ['win32', 'app\\.env.', 'path_secret'],
  ['win32', 'app\\.env.example', undefined],
])('on %s, an unlabelled %s gives %s', (platform, value, code) => {
  const kind = createPathKind(
    {},
    { platform, workspace: [], ownFiles: ['/Users/ann/.state'], userHome: HOMES[platform] },
  );
  expect(kind.guardPlain({ [value.includes(' ') ? 'path' : 'value']: value })[0]?.code).toBe(code);
});
