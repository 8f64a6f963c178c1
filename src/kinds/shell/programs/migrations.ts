import type { Call, Table } from '../types.js';
import { judgeByWords } from '../unlisted.js';
import { isDestroyingTask, isNaming, rehearses } from '../verbs.js';
import { DESTROYS } from './common.js';

/** Tasks that lose a database's data, though their words do not say so. */
const LOSES_DATA = /^(flush|db:migrate:undo|db:setup|d:f:l|d:[ds]:d|site[:-]install)$/;
const PUBLISHES = /^(deploy([:_-](prod(uction)?|staging|live))?|hex\.publish)$/;

export function runsTask(call: Call): void {
  const { operands, raise } = call;
  judgeByWords(call);
  if (rehearses(call.args)) return;
  const [first = '', second = ''] = operands.map(({ text }) => text);
  const tasks = isNaming(first) || /^(g|test)$/.test(first) ? [first] : [first, second];
  if (tasks.some((task) => LOSES_DATA.test(task) || isDestroyingTask(task))) raise('destructive');
  if (PUBLISHES.test(first === 'run' ? second : first)) call.shell.findings.reach('send');
}

/** For tools whose verb may follow a driver and an address, as in `goose postgres URL reset`. */
function migrates(call: Call): void {
  const { operands, raise } = call;
  judgeByWords(
    call,
    call.name === 'wp' ? 'wp' : 'db',
    operands.concat(call.args.filter(({ text }) => text.startsWith('-'))),
  );
  const destroys = (word = ''): boolean => /^(drop|reset|clean|empty|delete)$/.test(word);
  const verb = operands.slice(0, 4).find(({ text }) => isNaming(text) || destroys(text));
  // Without a count, golang-migrate goes all the way down.
  if (destroys(verb?.text) || (call.name === 'migrate' && operands.at(-1)?.text === 'down')) raise('destructive');
}

export const MIGRATIONS: Table = {
  'rails rake artisan mix django-admin django manage.py sequelize sequelize-cli typeorm drush symfony': {
    operands: 'mention',
    examine: runsTask,
  },
  'drizzle-kit diesel sqlx dbmate goose migrate atlas wp': {
    valued: '-path -database -dir -source',
    singleDash: true,
    operands: 'mention',
    examine: migrates,
  },
  prisma: {
    commands: {
      migrate: { commands: { reset: DESTROYS }, byVerb: true },
      db: {
        commands: { push: { when: { destructive: '--force-reset --accept-data-loss' } }, execute: { byVerb: true } },
      },
    },
  },
  knex: { byVerb: true, commands: { 'migrate:rollback migrate:down': DESTROYS } },
  'flyway liquibase': { byVerb: true, commands: { 'clean dropAll drop-all': DESTROYS } },
  'sqitch yoyo phinx': { byVerb: true, commands: { 'revert rollback': DESTROYS } },
  alembic: { commands: { downgrade: { ...DESTROYS, when: { read: '--sql' } } } },
};
