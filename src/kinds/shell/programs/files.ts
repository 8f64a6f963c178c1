import * as files from '../examine/files.js';
import { fd, find } from '../examine/find.js';
import type { Table } from '../types.js';
import { LOOKS, READS, SHOWS } from './common.js';

const PLACING = '-t --target-directory -S --suffix';

export const FILES: Table = {
  'ls gls dir vdir exa eza lsd': { ...LOOKS, here: true, valued: '-I --ignore --hide -w --width', examine: files.ls },
  tree: {
    ...LOOKS,
    here: true,
    valued: '-L -I -P --filelimit --charset',
    values: { write: '-o' },
    when: { write: '-R' },
  },
  'du dust': { ...LOOKS, here: true, valued: '-d --max-depth -B -t --exclude', values: { read: '--files0-from -X' } },
  stat: { ...LOOKS, valued: '-c --format --printf -f' },
  file: { ...LOOKS, valued: '-F -e -m', values: { read: '-f --files-from' }, when: { write: '-C --compile' } },
  'lsattr getfacl namei mountpoint pathchk': LOOKS,
  'basename dirname realpath readlink': { is: 'read', examine: files.pathPart },
  'locate mlocate plocate mdfind': SHOWS,
  'find gfind bfs': { is: 'read', singleDash: true, examine: find },
  'fd fdfind': {
    is: 'read',
    valued: '-e --extension -t --type -d --max-depth -E --exclude -S --size -c --color -j --changed-within',
    examine: fd,
  },

  'rm grm': { examine: files.remove },
  'unlink trash trash-put': { operands: 'delete' },
  // It removes only what is empty.
  rmdir: { operands: 'move', examine: files.destroysInBulk },
  'rimraf del-cli premove': { operands: 'purge' },
  'srm wipe trash-empty': { is: 'destructive', operands: 'delete' },
  shred: { is: 'destructive', valued: '-n --iterations -s --size', operands: 'write' },
  truncate: { valued: '-s --size -r --reference', operands: 'write', examine: files.destroysInBulk },
  'cp gcp': { valued: PLACING, examine: files.copy },
  install: { valued: `${PLACING} -m --mode -o --owner -g --group`, examine: files.copy },
  'mv gmv': { valued: PLACING, examine: files.move },
  'ln link': { valued: PLACING, examine: files.link },
  'rename prename': { operands: ['text', 'move'] },
  'mkdir venv virtualenv': { valued: '-m --mode', operands: 'make' },
  touch: { valued: '-d --date -t -r --reference', operands: 'write' },
  'mkfifo mknod fallocate': { valued: '-m -l -o', operands: ['write', 'text'] },
  mktemp: { valued: '-p --suffix', examine: files.mktemp },
  'chmod chown chgrp chattr chflags': { examine: files.changeMode },
  setfacl: { valued: '-m -x', operands: 'write' },
  dd: { is: 'read', examine: files.dd },

  'tar gtar bsdtar': {
    is: 'read',
    valued: '-f --file -C --directory --exclude --strip-components --transform -b --owner --group --mode',
    values: {
      read: '-T --files-from -X --exclude-from',
      script: '-I --use-compress-program --to-command -F --info-script --new-volume-script --rsh-command',
      write: '--index-file -g --listed-incremental --volno-file',
    },
    when: { write: '--checkpoint-action', destructive: '--remove-files --recursive-unlink' },
    examine: files.tar,
  },
  'gzip gunzip pigz bzip2 bunzip2 xz unxz lzma zstd unzstd lz4 compress uncompress brotli': {
    is: 'read',
    valued: '-S --suffix -T',
    values: { write: '-o' },
    examine: files.compress,
  },
  zip: { valued: '-x -i -P', when: { destructive: '-m --move' }, operands: ['write', 'pack'] },
  unzip: { valued: '-d -P', when: { read: '-l -t -p -v -Z' }, examine: files.unzip },
  '7z 7za 7zz unrar rar': {
    is: 'read',
    commands: {
      'l t v': { ...READS, operands: ['read', 'text'] },
      'a u': { operands: ['write', 'pack'] },
      'd rn': { operands: ['write', 'text'] },
    },
  },
  'jar ar': { is: 'read', commands: { 'tf tvf t tv p': { ...READS, operands: ['read', 'text'] } }, only: '' },
  zipgrep: { ...READS, operands: ['text', 'read', 'text'] },
  zipinfo: { ...READS, operands: ['read', 'text'] },
  rsync: {
    valued: '--exclude --include --filter -f --port --bwlimit --timeout --chmod --chown --max-size --min-size',
    values: { script: '-e --rsh', read: '--files-from --exclude-from --include-from', write: '--log-file' },
    when: {
      read: '-n --dry-run --list-only',
      destructive: `--del --delete --delete-before --delete-during --delete-delay --delete-after --delete-excluded
        --remove-source-files`,
    },
    examine: files.transfer,
  },
  scp: { valued: '-i -P -o -F -l -c', values: { host: '-J', script: '-S' }, examine: files.transfer },
};
