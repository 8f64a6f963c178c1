import { join } from 'node:path';
import { distinct } from '../../../base/lists.js';
import { stateFolder } from '../../../base/state-folder.js';
import {
  type Consent,
  offerChange,
  readSettings,
  type Settings,
  valueAt,
  withValue,
} from '../../common/settings-edit.js';
import type { Host, Setting } from '../host.js';

function withSetting(settings: Settings, [path, value]: Setting): Settings {
  const present = valueAt(settings, path);
  const wanted = Array.isArray(value) && Array.isArray(present) ? distinct([...present, ...value]) : value;
  return JSON.stringify(wanted) === JSON.stringify(present) ? settings : withValue(settings, path, wanted);
}

/** A sandbox changes what the agent's commands can do, so `--yes` alone does not turn it on. */
export async function offerSandbox(host: Host, flags: Consent & { readonly sandbox?: boolean }): Promise<void> {
  const { sandbox, title } = host;
  if (!sandbox) return;
  const before = readSettings(join(host.userFolder(), sandbox.file));
  const after = sandbox.settings(stateFolder(), before.value).reduce(withSetting, before);
  if (after.text === before.text) return;
  console.log(
    `\n${title} has a sandbox, which also confines the scripts that the agent writes and runs. ${sandbox.does}`,
  );
  if (!flags.sandbox && (flags.yes || !process.stdin.isTTY))
    return console.log(`To turn it on: gatelatch init ${host.name} --sandbox`);
  const outcome = await offerChange(before, after, 'sandbox', flags);
  console.log(
    outcome === 'written' ? `Turned on the sandbox of ${title}.` : `The sandbox of ${title} was not changed.`,
  );
}
