import { runJoined, runJoinedElsewhere, typeKeys } from '../examine/launchers.js';
import * as system from '../examine/system.js';
import { findGateCommand } from '../gate-command.js';
import type { Program, Table } from '../types.js';
import { DESTROYS, SHOWS } from './common.js';

const WIPES: Program = { is: 'critical', operands: 'text' };
/** `;` starts another command, and `#(…)` in a format runs one. */
const TMUX_SHOWS: Program = {
  is: 'read',
  examine: ({ args, raise }) => args.some(({ text }) => /;$|#\(/.test(text)) && raise('write'),
};
const STOPS: Program = { operands: 'mention', examine: system.stopService };

export const SYSTEM: Table = {
  'whoami id groups logname uname nproc tty getconf': { ...SHOWS, prints: 'plain' },
  'pgrep pidof': { ...SHOWS, prints: 'plain', examine: system.findProcesses },
  fuser: { ...SHOWS, when: { write: '-k --kill' }, prints: 'plain' },
  'atq getenforce sestatus lsns lslocks lslogins lsipc lsdev acpi pbpaste ioreg runlevel neofetch tload pidstat': SHOWS,
  sensors: { ...SHOWS, when: { write: '-s --set' } },
  dmidecode: { ...SHOWS, values: { write: '--dump-bin' } },
  smartctl: { ...SHOWS, only: '-a -x -i -H -A -c --all --info --health --scan' },
  stty: { ...SHOWS, maxOperands: 0, only: '-a -g --all' },
  ldconfig: { when: { read: '-p --print-cache' } },
  'xcode-select': { when: { read: '-p --print-path -v' } },
  'nginx httpd apache2 apachectl': { alone: '-v -V' },
  'ps pstree top htop free uptime w who users last lastlog finger vmstat iostat mpstat lsof df findmnt': SHOWS,
  'lsblk blkid lscpu lsusb lspci lsmod lshw lsmem lsb_release sw_vers vm_stat system_profiler locale modinfo': SHOWS,
  'lvs vgs pvs lvdisplay vgdisplay pvdisplay pwdx pmap hostid ipcs': SHOWS,
  getent: { ...SHOWS, commands: { 'passwd group services protocols': SHOWS } },
  'date gdate': {
    is: 'read',
    valued: '-d --date -r --reference -v',
    attached: '-I',
    values: { read: '-f --file' },
    when: { write: '-s --set' },
    prints: 'plain',
    examine: system.date,
  },
  hostname: { ...SHOWS, maxOperands: 0, when: { write: '-F --file -b --boot' }, prints: 'plain' },
  mount: { ...SHOWS, maxOperands: 0, valued: '-t', only: '-l -v' },
  'nvidia-smi': { ...SHOWS, maxOperands: 0, only: '-L -q --query-gpu --format' },
  dmesg: { ...SHOWS, when: { write: '-c -C --clear --read-clear -D -E -n' } },
  sysctl: { is: 'read', when: { write: '-w --write -p --load --system -f' }, examine: system.sysctl },
  journalctl: {
    ...SHOWS,
    when: {
      write: '--rotate --flush --sync --setup-keys --update-catalog --relinquish-var --cursor-file',
      destructive: '--vacuum-size --vacuum-time --vacuum-files',
    },
  },
  systemctl: {
    is: 'read',
    valued: '-t --type -p --property --state -n',
    values: { host: '-H --host' },
    commands: {
      'status show cat is-active is-enabled is-failed get-default list-units list-unit-files list-timers': SHOWS,
      'list-sockets list-dependencies list-jobs is-system-running': SHOWS,
      'stop restart kill disable mask': STOPS,
      'poweroff reboot halt kexec rescue emergency isolate suspend hibernate': DESTROYS,
    },
  },
  'launchctl supervisorctl pm2': {
    commands: {
      'list ls status print describe': SHOWS,
      'stop delete kill unload bootout': STOPS,
      asuser: { wraps: 1 },
      submit: { wraps: 0, valued: '-l -p -o -e' },
    },
  },
  service: { is: 'read', examine: system.service },
  'timedatectl hostnamectl localectl loginctl': {
    is: 'read',
    commands: { 'status show list-sessions list-timezones': SHOWS },
  },
  defaults: { commands: { 'read domains': SHOWS, delete: DESTROYS } },
  security: {
    commands: {
      'find-generic-password find-internet-password dump-keychain export': {
        examine: ({ use }) => use({ text: './login.keychain' }, 'read'),
      },
      'delete-keychain': DESTROYS,
    },
  },
  crontab: { is: 'read', valued: '-u', when: { destructive: '-r' }, examine: system.crontab },
  screen: {
    wraps: 0,
    valued: '-S -t -p -c',
    alone: '-v -ls -list',
    examine(call) {
      findGateCommand(call.args, call.shell);
      if (call.has('-X')) system.endsEach(call);
      call.shell.run(call.operands);
    },
  },
  tmux: {
    valued: '-L -S -f',
    commands: {
      'ls list-sessions list-windows list-panes has-session show-options show-environment': TMUX_SHOWS,
      'capture-pane capturep': TMUX_SHOWS,
      'send send-keys': { valued: '-t -N', examine: typeKeys },
      'kill-server': DESTROYS,
      'kill-session kill-window killw kill-pane killp': {
        valued: '-t',
        when: { destructive: '-a' },
        examine: system.endsEach,
      },
      'new new-session new-window neww split-window splitw run-shell': {
        valued: '-s -t -n -c -x -y -e',
        wraps: 0,
        examine: runJoined,
      },
    },
    examine({ args, shell }) {
      findGateCommand(args, shell);
      const next = args.findIndex(({ text }) => text === ';') + 1;
      if (next > 0) shell.run([{ text: 'tmux' }, ...args.slice(next)]);
    },
  },

  kill: { is: 'read', examine: system.kill },
  'pkill killall': { singleDash: true, valued: '-u -U -G -g -P -t -s -user -signal', examine: system.killByName },
  'taskkill fkill fkill-cli': { examine: system.killByName },
  robocopy: {
    examine: ({ args, raise }) => args.some(({ text }) => /^\/+(mir|purge|move?)$/i.test(text)) && raise('destructive'),
  },
  killall5: WIPES,
  'shutdown reboot halt poweroff init telinit': DESTROYS,
  'userdel deluser groupdel delgroup': DESTROYS,
  'passwd usermod': { when: { destructive: '-d --delete -L --lock' }, operands: 'text' },
  'atrm lprm ipcrm qdel scancel tmpwatch tmpreaper virt-sysprep': DESTROYS,
  'fdupes jdupes tarsnap postsuper salt-key': {
    when: { destructive: '-d -D --delete --delete-all' },
    operands: 'handle',
  },
  'lvremove vgremove pvremove lvreduce swapoff': DESTROYS,
  'mkfs mke2fs mkdosfs mkntfs mkswap newfs blkdiscard': { is: 'destructive', examine: system.format },
  wipefs: { ...SHOWS, when: { read: '-n --no-act', critical: '-a --all -o --offset' } },
  'fdisk sfdisk cfdisk gdisk parted': { is: 'destructive', operands: 'write', when: { read: '-l --list' } },
  sgdisk: { is: 'destructive', operands: 'text', when: { critical: '-Z --zap-all -z --zap -o --clear' } },
  badblocks: { operands: 'text', when: { critical: '-w' } },
  hdparm: { operands: 'text', when: { critical: '--security-erase --security-erase-enhanced --trim-sector-ranges' } },
  mdadm: { operands: 'text', when: { destructive: '--zero-superblock -C --create -S --stop' } },
  nvme: { byVerb: true, commands: { list: SHOWS, 'format sanitize': WIPES } },
  cryptsetup: {
    commands: { 'status luksDump': SHOWS, 'luksFormat erase luksErase': WIPES, 'luksKillSlot luksRemoveKey': DESTROYS },
  },
  diskutil: {
    commands: {
      'list info': SHOWS,
      'eraseDisk eraseVolume zeroDisk randomDisk secureErase partitionDisk reformat': WIPES,
      apfs: { commands: { list: SHOWS, 'deleteVolume deleteContainer eraseVolume deleteSnapshot': DESTROYS } },
    },
  },
  'zfs zpool': { byVerb: true, commands: { 'list status get': SHOWS, 'destroy rollback labelclear': DESTROYS } },
  btrfs: { byVerb: true, commands: { subvolume: { commands: { 'list show': SHOWS, delete: DESTROYS } } } },
  tmutil: { commands: { 'delete deletelocalsnapshots': DESTROYS } },
  'wsl wsl.exe': {
    wraps: 0,
    valued: '-d --distribution -u --user --cd',
    when: { read: '-l --list', destructive: '--unregister --shutdown' },
  },
  simctl: { commands: { list: SHOWS, 'erase delete': DESTROYS, spawn: { wraps: 1 } } },
  adb: { byVerb: true, valued: '-s', commands: { devices: SHOWS, shell: { wraps: 0, examine: runJoinedElsewhere } } },
  fastboot: { commands: { devices: SHOWS, 'erase format flash flashall': DESTROYS }, when: { destructive: '-w' } },
  gio: { commands: { 'list info': SHOWS, 'trash remove': { when: { destructive: '--empty' }, operands: 'delete' } } },
  'virsh VBoxManage vagrant multipass lxc incus qm pct': {
    byVerb: true,
    commands: { 'list status': SHOWS, 'destroy undefine unregistervm delete purge vol-delete': DESTROYS },
  },
};
