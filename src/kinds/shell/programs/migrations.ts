import type { Call, Table } from '../types.js';
import { isDestroyingTask, isNaming } from '../verbs.js';
import { DESTROYS } from './common.js';

/** Tasks of web frameworks and migration tools that empty a database. */
const EMPTIES_DATABASE =
  /^(db:(drop|reset|purge|wipe|truncate_all|schema:load|migrate:(reset|undo))(:all)?|migrate:(fresh|reset|refresh)|flush|reset_db|ecto\.(drop|reset)|(doctrine:)?(database|schema):drop|sql[-:]drop)$/;

export function runsTask({ operands, raise }: Call): void {
  const [first = '', second = ''] = operands.map(({ text }) => text);
  const tasks = isNaming(first) || /^(g|test)$/.test(first) ? [first] : [first, second];
  if (tasks.some((task) => EMPTIES_DATABASE.test(task) || isDestroyingTask(task))) raise('destructive');
}

/** For tools whose verb may follow a driver and an address, as in `goose postgres URL reset`. */
function migrates({ operands, raise }: Call): void {
  const destroys = (word = ''): boolean => /^(drop|reset|clean|empty|delete)$/.test(word);
  const verb = operands.slice(0, 4).find(({ text }) => isNaming(text) || destroys(text));
  if (destroys(verb?.text)) raise('destructive');
}

export const MIGRATIONS: Table = {
  'rails rake artisan mix django-admin django manage.py sequelize sequelize-cli typeorm drush': {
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
      migrate: { commands: { reset: DESTROYS } },
      db: { commands: { push: { when: { destructive: '--force-reset --accept-data-loss' } } } },
    },
  },
  knex: { commands: { 'migrate:rollback migrate:down': DESTROYS } },
  'flyway liquibase': { commands: { 'clean dropAll drop-all': DESTROYS } },
  'sqitch yoyo phinx': { commands: { 'revert rollback': DESTROYS } },
  alembic: { commands: { downgrade: DESTROYS } },
};
