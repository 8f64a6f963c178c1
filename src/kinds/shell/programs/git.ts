import { move } from '../examine/files.js';
import * as git from '../examine/git.js';
import { runJoined } from '../examine/launchers.js';
import { forgeApi } from '../examine/network.js';
import { showsSecret } from '../secrets.js';
import type { Program, Table } from '../types.js';
import { DESTROYS, DESTROYS_REMOTE, FETCHES, LAUNCHES, QUERIES, READS, SENDS, SHOWS, WRITES } from './common.js';

const MESSAGE = '-m --message --author --date';
const HISTORY: Program = {
  is: 'read',
  valued: '-n -S -G -L --author --committer --grep --since --until --after --before --max-count --skip',
  values: { write: '--output', read: '--contents -O' },
  when: { write: '--ext-diff' },
  examine: git.revisions,
};
const REMOTE: Program = {
  ...FETCHES,
  valued: '-b --branch --depth -o --origin -j --jobs --filter -s -X',
  values: { script: '--upload-pack' },
};
const FILTERS = '--contains --no-contains --merged --no-merged --points-at';
const LISTING = `-l --list ${FILTERS} --sort --format --column --no-column --color --no-color -i --ignore-case`;

const COMMANDS: Table = {
  'log show diff whatchanged shortlog blame annotate diff-tree diff-index diff-files range-diff cat-file': HISTORY,
  'rev-parse rev-list merge-base describe name-rev': {
    ...SHOWS,
    values: { write: '--output' },
    prints: 'plain',
    examine: git.topLevel,
  },
  'ls-files': { ...SHOWS, valued: '-x --exclude', examine: git.listFiles },
  status: { ...SHOWS, examine: git.status },
  'ls-tree show-ref show-branch for-each-ref count-objects cherry check-ignore check-attr check-ref-format': SHOWS,
  'show-index var version verify-commit verify-tag verify-pack patch-id stripspace check-mailmap': SHOWS,
  help: { ...SHOWS, when: { write: '-w --web' } },
  fsck: { ...SHOWS, when: { write: '--lost-found' } },
  'hash-object': { is: 'read', valued: '-t', when: { write: '-w' } },
  'symbolic-ref': { ...SHOWS, maxOperands: 1, when: { write: '-d --delete' }, prints: 'plain' },
  grep: {
    is: 'read',
    valued: '-e -A -B -C -m --max-depth',
    values: { read: '-f' },
    when: { write: '-O --open-files-in-pager' },
    examine: git.grep,
  },
  branch: {
    is: 'read',
    valued: '--sort --format',
    only: `${LISTING} -a --all -r --remotes -v --verbose --show-current --abbrev --no-abbrev -q`,
    when: { destructive: '-D' },
    prints: 'plain',
    examine: git.listsOrMakes(`-l --list ${FILTERS}`),
  },
  tag: {
    is: 'read',
    valued: '--sort --format -m --message',
    values: { read: '-F --file' },
    only: `${LISTING} -n -v --verify`,
    prints: 'plain',
    examine: git.listsOrMakes(`-l --list -n -v --verify ${FILTERS}`),
  },
  config: {
    is: 'read',
    valued: '--type --default',
    values: { read: '-f --file' },
    when: { write: '--add --unset --unset-all --replace-all --rename-section --remove-section -e --edit' },
    examine: git.config,
  },
  remote: {
    is: 'read',
    commands: { 'get-url': SHOWS, 'show update prune': QUERIES, 'add set-url': { operands: ['text', 'source'] } },
  },
  stash: {
    valued: MESSAGE,
    commands: { 'list show': HISTORY, 'drop clear': DESTROYS, 'push save': { valued: MESSAGE, operands: 'text' } },
  },
  reflog: { ...HISTORY, commands: { 'show list exists HEAD': HISTORY, 'expire delete drop': DESTROYS } },
  worktree: {
    commands: {
      list: SHOWS,
      add: { valued: '-b -B --reason', examine: git.addWorktree },
      remove: { when: { destructive: '-f --force' } },
    },
  },
  submodule: {
    is: 'read',
    commands: {
      'status summary': SHOWS,
      'add update': REMOTE,
      deinit: { when: { destructive: '-f --force' } },
      foreach: { ...LAUNCHES, examine: runJoined },
    },
  },
  notes: { is: 'read', commands: { 'list show': SHOWS, 'add append': { valued: MESSAGE } } },
  bisect: { commands: { log: SHOWS, run: LAUNCHES } },
  lfs: { commands: { 'ls-files status env version': SHOWS, 'fetch pull': FETCHES, push: SENDS, prune: DESTROYS } },
  'sparse-checkout': { commands: { list: SHOWS } },

  add: { when: { read: '-n --dry-run' } },
  commit: { valued: `${MESSAGE} -c -C --fixup --squash --trailer`, values: { read: '-F --file -t --template' } },
  'merge cherry-pick revert': { valued: `${MESSAGE} -s -X`, values: { read: '-F --file' }, operands: 'text' },
  rebase: { valued: '--onto -s -X', values: { script: '-x --exec' }, operands: 'text' },
  am: { operands: 'read' },
  apply: { is: 'read', valued: '-p -C --exclude --include --directory', operands: 'read', examine: git.applyPatch },
  rerere: { commands: { 'status diff remaining': SHOWS } },
  bundle: { commands: { 'verify list-heads': READS, create: { operands: ['write', 'text'] } } },
  init: { valued: '-b --initial-branch', operands: 'into' },
  mv: { examine: move },
  rm: { when: { read: '-n --dry-run' }, examine: git.remove },
  checkout: {
    valued: '-b -B --orphan',
    when: { destructive: '-f --force --pathspec-from-file' },
    examine: git.checkout,
  },
  restore: { valued: '-s --source', when: { destructive: '--pathspec-from-file' }, examine: git.restore },
  switch: { when: { destructive: '-f --force --discard-changes' }, operands: 'text' },
  reset: { examine: git.reset },
  clean: { valued: '-e --exclude', when: { read: '-n --dry-run' }, examine: git.clean },
  'checkout-index': { when: { destructive: '-f --force' } },
  'read-tree': { when: { destructive: '--reset' } },
  'update-ref': { when: { destructive: '-d' } },
  gc: { when: { destructive: '--prune' } },
  prune: { is: 'destructive', when: { read: '-n --dry-run' } },
  'filter-branch filter-repo': DESTROYS,
  'difftool mergetool': { values: { script: '-x --extcmd' } },
  archive: { values: { write: '-o --output', source: '--remote' } },
  'format-patch': { values: { write: '--output', into: '-o --output-directory' }, operands: 'text' },
  credential: { commands: { fill: { examine: ({ use }) => use({ text: './.git-credentials' }, 'load') } } },

  clone: { ...REMOTE, values: { script: '-u --upload-pack' }, operands: ['source', 'into'], project: false },
  'fetch pull ls-remote': { ...REMOTE, operands: ['source', 'text'] },
  push: {
    network: 'send',
    valued: '-o --push-option',
    values: { script: '--receive-pack --exec', source: '--repo' },
    when: { read: '-n --dry-run', destructive: '-f --force --force-with-lease --mirror -d --delete --prune' },
    examine: git.push,
  },
  'send-email send-pack': SENDS,
};

const FORGE_OBJECT: Program = {
  valued: '-R --repo',
  commands: {
    'list ls view status diff checks watch download checkout clone get': { ...QUERIES, values: { into: '-D --dir' } },
    'delete delete-asset remove archive': DESTROYS_REMOTE,
    'create edit comment review merge close upload set note': {
      valued: '-t --title -b --body -n --notes -m --message -d --description -c --comment -l --label',
      values: { pack: '-F --body-file --notes-file -f --env-file' },
      when: { read: '--dry-run' },
    },
  },
};

export const GIT: Table = {
  git: {
    is: 'read',
    project: true,
    valued: '-c --namespace',
    values: { folder: '-C --work-tree', look: '--git-dir' },
    only: '-P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects --bare -v --version',
    commands: COMMANDS,
    operands: 'mention',
    examine: git.settings,
  },
  'gh glab': {
    network: 'send',
    commands: {
      'pr mr issue repo release run workflow gist label secret variable cache project ssh-key gpg-key codespace ci':
        FORGE_OBJECT,
      'version completion': { ...SHOWS, network: 'none' },
      'search status browse': QUERIES,
      auth: {
        commands: {
          status: { ...QUERIES, examine: ({ name, has, shell }) => has('-t --show-token') && showsSecret(name, shell) },
          token: { network: 'none', examine: ({ name, shell }) => showsSecret(name, shell) },
        },
      },
      api: {
        network: 'fetch',
        valued: '-X --method -f --raw-field -F --field -H --header -q --jq -t --template',
        values: { pack: '--input' },
        examine: forgeApi,
      },
    },
  },
  hg: {
    commands: {
      'status st log diff annotate blame summary branches heads tags root id': {
        ...SHOWS,
        when: { write: '--config' },
      },
      'clone pull incoming outgoing': FETCHES,
      push: { ...SENDS, when: { destructive: '-f --force' } },
      'purge strip rollback': DESTROYS,
      'revert update up': { when: { destructive: '-a --all -C --clean' } },
      'commit ci': { valued: MESSAGE },
    },
  },
  jj: { commands: { 'abandon restore': DESTROYS, git: { commands: { 'fetch clone': FETCHES, push: SENDS } } } },
  'bfg git-filter-repo': DESTROYS,
  svn: {
    commands: {
      'status st diff di': { ...SHOWS, when: { write: '--diff-cmd --config-option' } },
      'checkout co update up log export info list ls': FETCHES,
      'commit ci import': { ...SENDS, valued: MESSAGE },
      'delete del rm remove': DESTROYS,
      revert: { when: { destructive: '-R --recursive' } },
      add: WRITES,
    },
  },
};
