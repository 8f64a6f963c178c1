import { codingAgent } from '../examine/agents.js';
import * as launch from '../examine/launchers.js';
import { arch, osascript, xcrun } from '../examine/macos.js';
import { cmd, powershell } from '../examine/windows.js';
import { printsVariables } from '../secrets.js';
import type { Program, Table } from '../types.js';
import { LAUNCHES, WRAPS } from './common.js';

const interprets = (inline: string, more: Program = {}): Program => ({
  flagsFirst: true,
  examine: launch.interpreter(inline),
  ...more,
  valued: `${inline} ${more.valued ?? ''}`,
});

const NODE = interprets('-e --eval -p --print', {
  valued: '-r --require --import --loader --experimental-loader -C --conditions --input-type --tsconfig -P --project',
  values: { env: '--env-file --env-file-if-exists' },
  when: { read: '-v' },
});

/** Shells, interpreters, and programs that run the command after them. */
export const LAUNCHERS: Table = {
  'sh bash zsh dash ksh ash mksh': {
    is: 'read',
    flagsFirst: true,
    valued: '-o -O',
    values: { run: '--rcfile --init-file' },
    when: { write: '-i -a -k' },
    examine: launch.runShell,
  },
  'fish csh tcsh nu': { flagsFirst: true, examine: launch.runShell },
  'python python2 python3 pypy pypy3 py ipython': {
    flagsFirst: true,
    valued: '-c -W -X',
    attached: '-m',
    when: { read: '-V' },
    examine: launch.python,
  },
  'node nodejs tsx ts-node vite-node zx': NODE,
  perl: interprets('-e -E', { attached: '-i -I -M -m -F -x -C -d -D', when: { read: '-v -V' } }),
  ruby: interprets('-e', { attached: '-i -F -x', valued: '-r -I -C', alone: '-v' }),
  php: interprets('-r', { valued: '-d -c -S -t', when: { read: '-v -l -m' } }),
  'lua luajit Rscript R julia groovy elixir jshell tclsh': interprets('-e'),
  osascript: { valued: '-e -l -s', flagsFirst: true, examine: osascript },
  'pwsh powershell': { singleDash: true, examine: powershell },
  cmd: { examine: cmd },
  expect: interprets('-c'),

  env: { ...WRAPS, valued: '-u --unset -S --split-string -P', values: { folder: '-C --chdir' }, examine: launch.env },
  'sudo doas': {
    ...WRAPS,
    valued: '-u --user -g --group -h --host -p --prompt -C -r --role -t --type -T -U',
    values: { folder: '-D --chdir' },
    when: { write: '-R --chroot' },
    examine: launch.sudo,
  },
  'cross-env cross-env-shell': { ...LAUNCHES, examine: launch.env },
  'su runuser sg': {
    valued: '-s --shell -u -g',
    values: { script: '-c --command --session-command' },
    examine: launch.su,
  },
  exec: { ...WRAPS, valued: '-a' },
  'busybox toybox unbuffer noglob chronic winpty': WRAPS,
  caffeinate: { ...WRAPS, valued: '-t -w' },
  arch: { ...WRAPS, singleDash: true, valued: '-arch -d -e', examine: arch },
  xcrun: { ...WRAPS, singleDash: true, valued: '-sdk -toolchain', examine: xcrun },
  'sandbox-exec taskpolicy': { ...LAUNCHES, valued: '-f -n -p -D -c -d -g -t -l' },
  setsid: { ...WRAPS, examine: launch.detaches },
  nohup: { ...LAUNCHES, examine: launch.detaches },
  'pkexec fakeroot proxychains proxychains4 torsocks xvfb-run dbus-run-session valgrind ccache': LAUNCHES,
  'unshare nsenter firejail systemd-run setpriv prlimit entr': {
    ...LAUNCHES,
    valued: '-t --target -u --unit -p',
  },
  hyperfine: {
    valued: '-w --warmup -r --runs -n',
    values: { script: '-p --prepare -s --setup -c --cleanup' },
    operands: 'script',
  },
  'shx sudo-rs run0': LAUNCHES,
  'nix-shell': { values: { script: '--run --command' } },
  nix: {
    byVerb: true,
    commands: {
      'develop shell': { examine: launch.runAfter(/^(-c|--command)$/) },
    },
  },
  'nix-collect-garbage': { when: { destructive: '-d --delete-old --delete-older-than' } },
  'claude claude-code': {
    valued: '--settings --setting-sources --model',
    examine: codingAgent('.claude/settings.json'),
  },
  codex: { valued: '-c --config --disable --enable -m --model', examine: codingAgent('.codex/config.toml') },
  'gemini opencode cursor-agent': { valued: '-m --model -p --prompt', examine: codingAgent('.gemini/settings.json') },
  'timeout gtimeout': { is: 'read', wraps: 1, valued: '-s --signal -k --kill-after' },
  'time gtime': { ...WRAPS, valued: '-f --format', values: { write: '-o --output' } },
  nice: { ...WRAPS, valued: '-n --adjustment' },
  ionice: { ...WRAPS, valued: '-c --class -n --classdata', when: { write: '-p -P -u' } },
  stdbuf: { ...WRAPS, valued: '-i -o -e' },
  'taskset chrt chroot': { wraps: 1 },
  flock: {
    wraps: 1,
    valued: '-w --timeout -E',
    values: { script: '-c --command' },
    operands: 'mention',
    examine: launch.flock,
  },
  'strace ltrace': { ...LAUNCHES, valued: '-e -p -s -u -E -P', values: { write: '-o' } },
  sshpass: { ...LAUNCHES, valued: '-p -d -P', values: { load: '-f' } },
  'dotenv dotenv-cli env-cmd godotenv': {
    ...LAUNCHES,
    valued: '-c -v -p',
    values: { env: '-e -f' },
    examine: launch.dotenv,
  },
  watch: { ...WRAPS, valued: '-n --interval', attached: '-d', examine: launch.runJoined },
  script: {
    values: { script: '-c --command' },
    operands: 'mention',
    examine: ({ args, operands: [, program], shell }) => shell.run(program ? args.slice(args.indexOf(program)) : []),
  },
  'at batch': { examine: ({ input, use }) => use(input, 'script') },
  xargs: {
    ...WRAPS,
    valued: '-I -J -n --max-args -L -P --max-procs -s --max-chars -d --delimiter -E -R -S',
    attached: '-i -l -e',
    values: { read: '-a --arg-file' },
    examine: launch.xargs,
  },
  parallel: { ...LAUNCHES, valued: '-j --jobs -n -N -P --colsep -S --timeout', examine: launch.parallel },
  'npx bunx pnpx uvx': {
    ...LAUNCHES,
    valued: '-w --workspace --python',
    values: { source: '-p --package --from --with --registry', script: '-c --call' },
    examine: launch.runPackage,
  },
  printenv: { is: 'read', examine: (call) => printsVariables(call, call.operands) },
};
