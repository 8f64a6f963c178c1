import type { Call, Program, Table } from '../types.js';
import { judgeByWords } from '../unlisted.js';
import { saysWipe } from '../wipes.js';
import { LAUNCHES, SENDS, SETS_UP, SHOWS } from './common.js';
import { runsTask } from './migrations.js';

const COMPILES: Program = { values: { write: '-o' }, alone: '-v -V -dumpversion -dumpmachine' };

/** `cmake -E rm -rf build` */
function cmakeTool({ args: [mode, ...words], shell, use }: Call): void {
  if (mode?.text !== '-E') return;
  if (words[0]?.text === 'remove_directory') use(words.slice(1), 'purge');
  else if (/^(rm|env|touch)$/.test(words[0]?.text ?? '')) shell.run(words);
}

/** `flywayClean` empties a database, where `clean flywayMigrate` does not: each task is judged alone. */
function buildTasks({ args, raise }: Call): void {
  if (
    args.some(({ text }) =>
      saysWipe('', [{ text: text.replace(/^:([\w-]+:)*/, '').replace(/^liquibase|^(?=dropAll)/, 'db:') }]),
    )
  )
    raise('destructive');
}

/** Build and test tools run a project's code, so each is a write. These entries add what more is known. */
export const DEVELOPMENT: Table = {
  'make gmake ninja just task': {
    valued: '-j',
    values: { folder: '-C --directory', run: '-f --file --makefile', env: '--dotenv-path' },
    operands: 'mention',
    examine: (call) => call.surely('-n') || runsTask(call),
  },
  'gcc g++ cc c++ clang clang++ rustc gfortran ld as swiftc': COMPILES,
  java: {
    singleDash: true,
    flagsFirst: true,
    valued: '-cp -classpath',
    byVerb: true,
    when: { read: '-version' },
  },
  'pytest py.test unittest': { valued: '-k -m -p -W --deselect --ignore' },
  'jest vitest mocha playwright': { valued: '-t --testNamePattern -g --grep', values: { env: '--env-file' } },
  'tsc eslint prettier': { valued: '--ignore-pattern', alone: '-v' },
  'biome ruff black isort flake8 pylint mypy pyright tox nox bazel meson rustfmt': {
    valued: '--exclude --ignore --ignore-pattern --extend-exclude',
  },
  // Their `reset`, `remove`, `uninstall` and `-delete` touch only a project's own files, or what a build makes again.
  'nx turbo lerna rush': { operands: 'handle', examine: judgeByWords },
  'luarocks storybook kustomize pre-commit husky lefthook watchman convert magick conan vcpkg rebar3 stack cabal dune lein':
    {
      operands: 'handle',
    },
  'foreman honcho': { values: { env: '-e --env' }, operands: 'handle' },
  'tldr cheat pydoc ri': { operands: 'mention' },
  gofmt: { is: 'read', singleDash: true, only: '-l -d -e -s' },
  cmake: { valued: '-S -B -D -G', operands: 'mention', examine: cmakeTool },
  coverage: { commands: { run: { valued: '--source --include --omit' } } },
  'mvn mvnw gradle gradlew sbt': { commands: { 'deploy publish': SENDS }, operands: 'mention', examine: buildTasks },
  'nodemon watchexec': { valued: '-w --watch -e', values: { script: '-x --exec' } },
  concurrently: { valued: '-n --names -c -p', operands: 'script' },
  direnv: { commands: { status: SHOWS, hook: SETS_UP, exec: { ...LAUNCHES, wraps: 1 } } },
  'pkg-config': SHOWS,
  'open xdg-open': { valued: '-a', operands: 'source' },
};
