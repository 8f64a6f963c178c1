import type { Approval } from '../../approvals/types.js';
import { visible } from '../../base/visible.js';
import type { Screen } from '../../screen/types.js';

const SHOWN_CHARACTERS = 200;
const APPLESCRIPT = ['on run argv', 'display notification (item 2 of argv) with title (item 1 of argv)', 'end run'];
const POWERSHELL = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing
$icon = New-Object System.Windows.Forms.NotifyIcon -Property @{ Icon = [System.Drawing.SystemIcons]::Warning; Visible = $true }
$icon.ShowBalloonTip(10000, $env:NOTICE_TITLE, $env:NOTICE_TEXT, 'Warning'); Start-Sleep 10; $icon.Dispose()`;

/** The text is the model's, so it travels as an argument or a variable, never inside a script or as markup. */
function commandFor(title: string, text: string): [string, string[]] {
  if (process.platform === 'darwin')
    return ['osascript', [...APPLESCRIPT.flatMap((line) => ['-e', line]), title, text]];
  if (process.platform === 'win32') return ['powershell', ['-NoProfile', '-Command', POWERSHELL]];
  const escaped = text.replaceAll('\\', '\\\\').replaceAll('&', '&amp;').replaceAll('<', '&lt;');
  return ['notify-send', ['--app-name=gatelatch', '--', title, escaped]];
}

/** Tells the user that a call waits on the queue. Nothing depends on it, so a machine with no desktop is no error. */
export async function showDesktopNotice({ id, tool, args }: Approval, screen: Screen): Promise<void> {
  if (process.env.GATELATCH_DESKTOP === 'off') return;
  const call = `${tool} ${JSON.stringify(screen.forLog(args))}`;
  const shown = visible(call.length > SHOWN_CHARACTERS ? `${call.slice(0, SHOWN_CHARACTERS)}…` : call);
  const [title, text] = [`gatelatch: request ${id} waits for you`, `${shown}\nAnswer with: gatelatch approvals`];
  const { spawn } = await import('node:child_process');
  const env = { ...process.env, NOTICE_TITLE: title, NOTICE_TEXT: text };
  spawn(...commandFor(title, text), { env, stdio: 'ignore', windowsHide: true })
    .on('error', () => {})
    .unref();
}
