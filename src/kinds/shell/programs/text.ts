import { awk } from '../examine/awk.js';
import { sed } from '../examine/sed.js';
import { cat, convert, cut, diff, editsDocument, filterTool, grep, measure, pager, ripgrep } from '../examine/text.js';
import type { Table } from '../types.js';
import { READS, SHOWS } from './common.js';

export const TEXT_TOOLS: Table = {
  'cat gcat': { is: 'read', operands: 'read', examine: cat },
  'head tail ghead gtail': { is: 'read', valued: '-n --lines -c --bytes -s --pid', prints: 'lines' },
  'grep egrep fgrep rgrep ggrep zgrep zegrep zfgrep bzgrep xzgrep pcregrep': {
    is: 'read',
    valued: `-e --regexp -A -B -C -m -d -D --after-context --before-context --context --max-count --directories --include
      --exclude --exclude-dir --label --binary-files --group-separator`,
    values: { read: '-f --file --exclude-from' },
    examine: grep,
  },
  'rg ag ack': {
    is: 'read',
    valued: `-e --regexp -A -B -C -m -g --glob --iglob -t --type -T --type-not --type-add -r --replace -j --threads -M -E -d -G
      --after-context --before-context --context --max-count --max-depth --max-columns --max-filesize --color --colors
      --sort --sortr --encoding --engine --ignore --ignore-dir`,
    values: { read: '-f --file --ignore-file', script: '--pre --hostname-bin --pager' },
    when: { write: '--output --ackrc' },
    examine: ripgrep,
  },
  'sed gsed': {
    is: 'read',
    valued: '-e --expression -l --line-length',
    attached: '-i -I',
    values: { run: '-f --file' },
    when: { write: '-i -I --in-place' },
    examine: sed,
  },
  'awk gawk mawk nawk': {
    is: 'read',
    valued: '-F --field-separator -v --assign -e --source -i --include',
    values: { run: '-f --file -E --exec' },
    when: { write: '-i --include -l --load -o --pretty-print -p --profile -d --dump-variables -D --debug -W' },
    examine: awk,
  },
  'sort gsort': {
    is: 'read',
    valued: '-k --key -t --field-separator -S --buffer-size -T --parallel',
    values: { write: '-o --output', script: '--compress-program', read: '--files0-from' },
    prints: 'lines',
  },
  uniq: { is: 'read', valued: '-f -s -w', operands: ['read', 'write'], prints: 'lines' },
  shuf: { is: 'read', valued: '-n -i', values: { write: '-o --output' }, prints: 'lines' },
  wc: { is: 'read', examine: measure, values: { read: '--files0-from' }, prints: 'plain' },
  cut: {
    is: 'read',
    valued: '-d --delimiter -f --fields -c --characters -b --bytes --output-delimiter',
    operands: 'read',
    examine: cut,
  },
  nl: { is: 'read', valued: '-b -d -f -h -i -l -n -s -v -w' },
  paste: { is: 'read', valued: '-d --delimiters' },
  join: { is: 'read', valued: '-t -1 -2 -j -o -a -v -e' },
  column: { is: 'read', valued: '-s -c -o -N -R' },
  'fold fmt expand unexpand': { is: 'read', valued: '-w -t -p' },
  pr: { is: 'read', valued: '-h -l -w -W -o -N' },
  od: { is: 'read', valued: '-A -j -N -t' },
  'hexdump hd strings': { is: 'read', valued: '-e -n -s -t' },
  xxd: { is: 'read', singleDash: true, valued: '-c -g -l -s -o -n -cols -len', operands: ['read', 'write'] },
  'base64 base32 basenc': { is: 'read', valued: '-w --wrap -b', values: { write: '-o --output' } },
  iconv: { is: 'read', valued: '-f -t --from-code --to-code', values: { write: '-o --output' } },
  'bc tac rev comm cmp tsort look more zcat gzcat bzcat xzcat zstdcat lz4cat zless zmore zdiff zcmp col colrm ptx':
    READS,
  'nm objdump readelf size otool c++filt identify ffprobe pdfinfo mediainfo cloc tokei scc shellcheck': {
    is: 'read',
    when: { write: '--out --output --report-file --plugin' },
  },
  less: { is: 'read', valued: '-p -x -P', values: { write: '-o -O --log-file' }, operands: 'read', examine: pager },
  'bat batcat': { is: 'read', valued: '-l --language -r --line-range --style --theme', values: { script: '--pager' } },
  'md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum cksum sum md5 shasum': {
    is: 'read',
    valued: '-a',
    examine: measure,
  },
  'diff colordiff diff3': {
    is: 'read',
    valued: '-U -C -W -x --exclude -I -L --label -F',
    values: { read: '-X --from-file --to-file', script: '--diff-program' },
    examine: diff,
  },
  'wdiff dwdiff diffstat': { ...READS, only: '-s -n -w -p -1 -2 -3' },
  'csvlook csvcut csvstat csvgrep csvsort csvjson in2csv': { ...READS, valued: '-c -C -d -m -r -e -f' },
  'xsv qsv': {
    is: 'read',
    commands: { 'stats headers count table frequency flatten': { ...READS, values: { write: '-o --output' } } },
  },
  pdftotext: { is: 'read', singleDash: true, valued: '-f -l -enc', examine: convert },
  sd: { valued: '-f --flags -n', when: { read: '-p --preview' }, operands: ['text', 'text', 'write'] },
  'dasel json': { valued: '-f --file -e -r -w -t -v', examine: editsDocument },
  sdiff: { is: 'read', valued: '-w', values: { write: '-o --output', script: '--diff-program' } },
  'jq gojq': { is: 'read', valued: '--indent -L', examine: filterTool },
  yq: {
    is: 'read',
    valued: '-o -p -I',
    when: { write: '-i --inplace --in-place -s --split-exp' },
    examine: filterTool,
  },
  xmllint: { is: 'read', valued: '--xpath', values: { write: '-o --output' }, when: { write: '--shell' } },
  'json.tool': { is: 'read', valued: '--indent', operands: ['read', 'write'] },
  yes: { ...SHOWS, examine: ({ args, print }) => args.length === 0 && print({ text: 'y' }) },
  'tr expr factor numfmt cal ncal figlet banner cowsay envsubst': SHOWS,
  'seq jot uuidgen': { ...SHOWS, prints: 'plain' },
  tee: {
    is: 'read',
    examine({ operands, input, has, use, print }) {
      use(operands, has('-a --append') ? 'append' : 'write');
      if (input) print(input);
    },
  },
  'sponge dos2unix unix2dos': { operands: 'write' },
  'split csplit': { valued: '-a -b -C -l -n -f -t', values: { script: '--filter' }, operands: ['read', 'mention'] },
  patch: {
    valued: '-p -F -z',
    values: { folder: '-d --directory', read: '-i --input', write: '-o --output' },
    when: { read: '--dry-run' },
    operands: ['write', 'read'],
  },
  'vi vim nvim ex ed nano emacs pico': { valued: '-u -S', values: { code: '-c --cmd --eval' }, operands: 'write' },
  'man info apropos whatis': { ...SHOWS, only: '-k -f -w -a -s', operands: 'mention' },
};
