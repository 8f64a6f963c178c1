import type { SqlSettings } from '../../policy/schema/sql.js';
import type { Dialect, Reading } from '../types.js';

export interface SqlKind {
  /** A promise only while the dialect's parser loads. It never throws or rejects. */
  read(value: string, dialect: Dialect): Reading | Promise<Reading>;
}

export function createSqlKind(_settings?: SqlSettings): SqlKind {
  return {
    read: () => ({
      effect: 'write',
      objections: [{ code: 'sql_unparsed', risk: 'high', message: 'The statement could not be parsed.' }],
    }),
  };
}
