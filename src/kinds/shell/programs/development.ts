import type { Call, Program, Table } from '../types.js';
import { DESTROYS, LAUNCHES, SENDS, SHOWS } from './common.js';

/** Tasks of web frameworks and migration tools that empty a database. */
const EMPTIES_DATABASE =
  /^(db:(drop|reset|purge|wipe|truncate_all|schema:load|migrate:reset)(:all)?|migrate:(fresh|reset|refresh)|flush|reset_db|ecto\.(drop|reset)|doctrine:(database|schema):drop)$/;

function runsTask({ operands, raise }: Call): void {
  if (operands.slice(0, 2).some(({ text }) => EMPTIES_DATABASE.test(text))) raise('destructive');
}

const COMPILES: Program = { values: { write: '-o' } };

/** Build and test tools run a project's code, so each is a write. These entries add what more is known. */
export const DEVELOPMENT: Table = {
  'make gmake ninja just task': { valued: '-j', values: { folder: '-C --directory', run: '-f --file --makefile' } },
  'gcc g++ cc c++ clang clang++ rustc gfortran ld as swiftc': COMPILES,
  java: { singleDash: true, flagsFirst: true, valued: '-cp -classpath', when: { read: '-version' } },
  'pytest py.test unittest': { valued: '-k -m -p -W --deselect --ignore' },
  'jest vitest mocha playwright': { valued: '-t --testNamePattern -g --grep', values: { load: '--env-file' } },
  'tsc eslint prettier biome ruff black isort flake8 pylint mypy pyright tox nox cmake bazel meson gofmt rustfmt': {
    valued: '--exclude --ignore --ignore-pattern --extend-exclude',
  },
  coverage: { commands: { run: { valued: '--source --include --omit' } } },
  'mvn mvnw gradle gradlew sbt': { commands: { 'deploy publish': SENDS } },
  'rails rake artisan mix django-admin django manage.py': { operands: 'mention', examine: runsTask },
  prisma: {
    commands: {
      migrate: { commands: { reset: DESTROYS } },
      db: { commands: { push: { when: { destructive: '--force-reset --accept-data-loss' } } } },
    },
  },
  'flyway liquibase': { commands: { 'clean dropAll drop-all': DESTROYS } },
  alembic: { commands: { downgrade: DESTROYS } },
  'nodemon watchexec': { valued: '-w --watch -e', values: { script: '-x --exec' } },
  concurrently: { valued: '-n --names -c -p', operands: 'script' },
  direnv: { commands: { status: SHOWS, exec: { ...LAUNCHES, wraps: 1 } } },
  'pkg-config': SHOWS,
  'open xdg-open': { valued: '-a', operands: 'source' },
};
