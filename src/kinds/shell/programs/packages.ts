import { joined } from '../arg.js';
import { destroysInBulk } from '../examine/files.js';
import { runAfter, runPackage } from '../examine/launchers.js';
import { findGateCommand, isGateName, refuseGateCommand } from '../gate-command.js';
import { printsVariables, showsSecret } from '../secrets.js';
import type { Call, Program, Table } from '../types.js';
import { judgeByWords } from '../unlisted.js';
import { saysWipe } from '../wipes.js';
import { DESTROYS, DESTROYS_REMOTE, FETCHES, LAUNCHES, QUERIES, SENDS, SETS_UP, SHOWS } from './common.js';
import { runsTask } from './migrations.js';

/** Programs from npm that the tables know more of. Any other word may as well be a script of the project's. */
const KNOWN_BIN =
  /^(node|tsx|ts-node|rimraf|del-cli|shx|prisma|drizzle-kit|knex|sequelize(-cli)?|typeorm|supabase|wrangler|vercel|netlify|firebase|cdk|sst|serverless)$/;

/** Yarn, pnpm and bun run a package's program when the word is none of their commands. */
function mayLaunch(call: Call): void {
  const { args, operands, shell, input } = call;
  findGateCommand(args, shell);
  runsTask(call);
  // In `pnpm --filter db push`, the package says what the task acts on.
  for (const { text } of call.valuesOf('-w --workspace --filter -F'))
    if (saysWipe(text, args)) call.raise('destructive');
  const words = operands[0]?.text === 'run' ? operands.slice(1) : operands;
  // Deno names a package's program by its registry.
  const from = call.name === 'deno' ? args.findIndex(({ text }) => text.startsWith('npm:')) : -1;
  if (from >= 0) judgeByWords(call, args[from]?.text.replace(/^npm:|@[^/]*$/g, ''), args.slice(from + 1));
  if (call.name !== 'npm' && KNOWN_BIN.test(words[0]?.text ?? '')) shell.run(words, input);
}

/** `go run ./cmd/seed -reset`, `cargo run --bin db -- reset`, `dotnet run -- seed --drop` */
function runsOwnProgram(call: Call): void {
  const [named] = call.name.startsWith('go') ? call.operands : call.valuesOf('--bin -p --package --project');
  judgeByWords(
    call,
    named?.text.replace(/\/main\.go$/, '') ?? '',
    call.args.filter((arg) => arg !== named),
  );
}

/** `npm explore PACKAGE -- command` */
function explore({ operands: [name, ...words], shell, use }: Call): void {
  shell.scope.inSubshell(() => {
    use(name && { ...name, text: `node_modules/${name.text}` }, 'folder');
    use(joined(words), 'script');
  });
}

/** Installing something else under the gate's name removes it. */
function guardGateName({ operands, shell }: Call): void {
  if (operands.some(({ text }) => /^gatelatch@(npm:|file:|link:|[./])/i.test(text))) refuseGateCommand(shell);
}

const PUBLISHES: Program = { ...SENDS, when: { read: '--dry-run' } };
const RUNS_PACKAGE: Program = {
  ...LAUNCHES,
  valued: '-w --workspace',
  values: { source: '-p --package --spec', script: '-c --call' },
  examine: runPackage,
};
const UNINSTALLS: Program = {
  examine({ operands, shell }) {
    if (operands.some(({ text }) => isGateName(text))) refuseGateCommand(shell);
  },
};

const NODE_PACKAGES: Table = {
  'ls list ll la why explain root prefix bin help': SHOWS,
  'view info show search outdated ping whoami': QUERIES,
  'install i ci add update up upgrade audit dedupe create': {
    ...FETCHES,
    values: { url: '--registry' },
    examine: guardGateName,
  },
  'uninstall remove rm r un uni unlink': UNINSTALLS,
  global: { commands: { 'list dir bin': SHOWS, add: FETCHES, remove: UNINSTALLS } },
  explore: { examine: explore },
  'exec x dlx': RUNS_PACKAGE,
  'deprecate dist-tag owner access login adduser token': { ...SENDS, values: { url: '--registry' } },
  publish: { ...PUBLISHES, values: { url: '--registry' } },
  unpublish: DESTROYS_REMOTE,
  'config c pkg': {
    commands: {
      'list ls': SHOWS,
      get: {
        ...SHOWS,
        examine: (call) =>
          printsVariables(
            call,
            [...call.operands, { text: '' }].map(({ text }) => ({ text: text.replace(/^.*:/, '') })),
          ),
      },
    },
  },
  version: { ...SHOWS, maxOperands: 0, only: '--json' },
};
const NODE_MANAGER: Program = {
  valued: '-w --workspace --filter -F --loglevel',
  values: { folder: '--prefix -C --dir --cwd' },
  when: { read: '-v' },
  commands: NODE_PACKAGES,
  operands: 'mention',
  examine: mayLaunch,
};

const PIP_INSTALL: Program = {
  ...FETCHES,
  valued: '--python -p --python-version --platform --group --extra',
  values: {
    read: '-r --requirement -c --constraint',
    source: '-e --editable -f --find-links',
    url: '-i --index-url --extra-index-url --proxy',
    into: '-t --target -d --dest',
  },
};
const PIP: Program = {
  commands: {
    'list show freeze check help debug inspect tree': {
      ...SHOWS,
      when: { write: '-o --outdated -u --uptodate --log' },
    },
    'install download wheel sync compile': PIP_INSTALL,
    'index search': QUERIES,
    uninstall: { valued: '-r --requirement', examine: destroysInBulk },
    'config cache': { commands: { 'list get dir info': SHOWS } },
  },
};
const RUNS_IN_ENVIRONMENT: Program = {
  ...LAUNCHES,
  valued: '-n --name -p --prefix --python --extra --group --package --project -e --environment',
  values: { source: '--with', env: '--env-file', folder: '--directory --cwd' },
};
const VERSION_MANAGER: Table = {
  'list ls current show versions version which prefix root': SHOWS,
  'install update': FETCHES,
  'init env activate virtualenv-init': SETS_UP,
};
const SYSTEM_PACKAGES: Table = {
  'list show policy depends rdepends info search provides deps leaves outdated madison': SHOWS,
  'install add update upgrade dist-upgrade full-upgrade reinstall download source tap refresh': FETCHES,
  'remove purge autoremove erase uninstall del': DESTROYS,
};

export const PACKAGES: Table = {
  'npm pnpm cnpm': NODE_MANAGER,
  // Yarn 1 ignores `--dry-run`, and publishes.
  yarn: { ...NODE_MANAGER, commands: { ...NODE_PACKAGES, publish: SENDS } },
  bun: { ...NODE_MANAGER, values: { folder: '--cwd', code: '-e --eval -p --print', env: '--env-file' } },
  deno: {
    commands: { 'install add cache': FETCHES, publish: PUBLISHES, eval: { operands: 'code' } },
    examine: mayLaunch,
  },
  corepack: LAUNCHES,
  'pip pip3': PIP,
  uv: {
    values: { folder: '--directory' },
    valued: '--project',
    commands: {
      pip: PIP,
      run: RUNS_IN_ENVIRONMENT,
      'add sync lock': PIP_INSTALL,
      'init venv': { valued: '-p --python --name', operands: 'make' },
      tool: { commands: { run: RUNS_PACKAGE, 'list dir': SHOWS, 'install upgrade': FETCHES } },
      python: { commands: { 'list find dir': SHOWS, install: FETCHES } },
      publish: PUBLISHES,
    },
  },
  'poetry pipenv pdm hatch rye pixi pipx': {
    commands: {
      'show list graph': SHOWS,
      env: { commands: { 'info list show': SHOWS } },
      run: RUNS_IN_ENVIRONMENT,
      'install add update lock sync upgrade': FETCHES,
      publish: PUBLISHES,
    },
  },
  'conda mamba micromamba': {
    commands: {
      'list info': SHOWS,
      'shell shell.bash shell.zsh shell.posix': SETS_UP,
      run: RUNS_IN_ENVIRONMENT,
      'install create update search': { ...FETCHES, values: { source: '-c --channel' } },
      'remove uninstall': { when: { destructive: '--all' } },
      env: { commands: { list: SHOWS, 'create update': FETCHES, remove: DESTROYS } },
    },
  },
  twine: { commands: { upload: SENDS } },
  gem: {
    commands: { 'list env which contents': SHOWS, 'install update fetch': FETCHES, push: SENDS, yank: DESTROYS_REMOTE },
  },
  bundle: { commands: { exec: LAUNCHES, 'install update add outdated': FETCHES } },
  composer: {
    commands: { 'install update require create-project outdated': FETCHES, exec: LAUNCHES },
    operands: 'mention',
    examine: runsTask,
  },
  cargo: {
    when: { read: '-V' },
    commands: {
      'version locate-project pkgid': SHOWS,
      'install add update fetch search': { ...FETCHES, values: { source: '--git --index' } },
      'owner login': SENDS,
      publish: PUBLISHES,
      run: { valued: '--bin -p --package', operands: 'mention', examine: runsOwnProgram },
      'sqlx make xtask loco': { byVerb: true },
      yank: DESTROYS_REMOTE,
    },
  },
  go: {
    commands: {
      'version doc help': SHOWS,
      env: { ...SHOWS, when: { write: '-w -u' } },
      list: { ...SHOWS, singleDash: true, valued: '-f -tags', only: '-m -json -deps -e -test' },
      'get install': FETCHES,
      mod: { commands: { 'download tidy vendor': FETCHES, 'graph why': SHOWS } },
      run: { singleDash: true, values: { script: '-exec -toolexec' }, operands: 'mention', examine: runsOwnProgram },
      'build test vet': { singleDash: true, values: { write: '-o', script: '-exec -toolexec' } },
    },
  },
  dotnet: {
    when: { read: '--info --list-sdks --list-runtimes' },
    operands: 'mention',
    examine(call) {
      const [program, ...args] = call.args;
      if (program?.text.endsWith('.dll')) judgeByWords(call, program.text, args);
    },
    commands: {
      'restore add': FETCHES,
      nuget: { commands: { push: SENDS, delete: DESTROYS_REMOTE } },
      ef: { operands: 'mention', examine: judgeByWords },
      run: { valued: '--project', operands: 'mention', examine: runsOwnProgram },
      'user-secrets': { commands: { list: { examine: ({ name, shell }) => showsSecret(name, shell) } } },
    },
  },
  'pyenv rbenv nodenv goenv jenv asdf': { commands: { ...VERSION_MANAGER, exec: LAUNCHES } },
  'rustup nvm fnm volta': {
    commands: {
      ...VERSION_MANAGER,
      'exec run': { wraps: 1 },
      'toolchain target component': { commands: { list: SHOWS, 'add install': FETCHES } },
    },
    operands: 'mention',
    examine: mayLaunch,
  },
  'mise opam': { commands: { ...VERSION_MANAGER, 'exec x': { examine: runAfter(/^--$/) } } },
  'apt apt-get apt-cache aptitude dnf yum zypper apk snap flatpak port choco winget scoop opkg': {
    valued: '-o -t',
    commands: SYSTEM_PACKAGES,
  },
  brew: {
    when: { read: '--prefix --cellar' },
    commands: {
      ...SYSTEM_PACKAGES,
      'info search': QUERIES,
      shellenv: SETS_UP,
      services: { commands: { 'list info': SHOWS } },
    },
  },
  'apt-mark': { commands: { 'showhold showauto showmanual': SHOWS } },
  'dpkg dpkg-query': {
    when: {
      read: '-l --list -L --listfiles -s --status -S --search -W --show --get-selections --print-architecture',
      destructive: '-r --remove -P --purge',
    },
  },
  rpm: {
    values: { script: '--pipe', code: '-E --eval -D --define' },
    when: { read: '-q --query', destructive: '-e --erase' },
    operands: 'mention',
    // Beside these, `-q` means quiet.
    examine: ({ has, shell }) => has('-U --upgrade -F --freshen --install') && shell.findings.raise('write', 'rpm'),
  },
  'pacman yay': { when: { read: '-Q --query', destructive: '-R --remove' } },
};
