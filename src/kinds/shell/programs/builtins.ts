import { COMPUTED, PLAIN } from '../arg.js';
import * as builtin from '../examine/builtins.js';
import { source } from '../examine/launchers.js';
import type { Table } from '../types.js';
import { checkSubscript } from '../words.js';
import { SHOWS } from './common.js';

export const BUILTINS: Table = {
  cd: { is: 'read', examine: builtin.cd },
  pushd: { is: 'read', examine: builtin.pushd },
  popd: { is: 'read', examine: builtin.popd },
  pwd: { is: 'read', examine: ({ shell, print }) => print(shell.scope.get('PWD')?.[0] ?? PLAIN) },
  echo: { is: 'read', flagsFirst: true, examine: builtin.echo },
  printf: { is: 'read', flagsFirst: true, valued: '-v', examine: builtin.printf },
  read: { is: 'read', valued: '-a -d -i -n -N -p -t -u', examine: builtin.read },
  'mapfile readarray': { is: 'read', valued: '-d -n -O -s -u -c', values: { script: '-C' }, examine: builtin.read },
  getopts: { is: 'read', examine: ({ operands, shell }) => shell.assign(operands[1]?.text ?? 'OPTARG', [COMPUTED]) },
  'export declare typeset local readonly': { is: 'read', examine: builtin.declare },
  unset: { is: 'read', examine: builtin.unset },
  set: { is: 'read', valued: '-o', when: { write: '-a -k' }, flagsFirst: true, examine: builtin.set },
  shift: { is: 'read', examine: builtin.shift },
  shopt: { is: 'read', examine: builtin.shopt },
  'test [': { is: 'read', examine: builtin.test },
  let: { examine: ({ args, shell }) => args.map((arg) => checkSubscript(arg, shell)) },
  alias: { is: 'read', examine: builtin.alias },
  trap: { is: 'read', examine: builtin.trap },
  eval: { is: 'read', examine: builtin.evaluate },
  'command builtin': { is: 'read', flagsFirst: true, examine: builtin.command },
  'source .': { flagsFirst: true, examine: source },
  'which type whereis whence where': { is: 'read', examine: builtin.which },
  hash: { ...SHOWS, when: { write: '-p' } },
  history: { ...SHOWS, when: { write: '-a -w -d -s', destructive: '-c' } },
  jobs: { ...SHOWS, when: { write: '-x' }, prints: 'plain' },
  compgen: { ...SHOWS, only: '-a -b -c -d -e -f -g -k -u -v', valued: '-A' },
  bind: { ...SHOWS, maxOperands: 0, only: '-l -p -P -s -S -v -V -X' },
  'umask ulimit': { ...SHOWS, maxOperands: 0 },
  ': true false exit return break continue wait sleep dirs help times caller unalias logout clear tput': SHOWS,
};
