interface Dialect {
  /** The type of what is compared bytewise. */
  readonly text: string;
  /** Further columns of `records`. */
  readonly recordExtras?: string;
  /** Further columns of `audit_log`. */
  readonly logExtras?: string;
  /** Which entries the search indexes hold. */
  readonly searchable?: string;
}

/** The first version of the tables, as both databases have them. A released migration never changes: add another. */
export const firstTables = ({ text, recordExtras = '', logExtras = '', searchable = 'true' }: Dialect): string => `
  CREATE TABLE records (
    tenant ${text} NOT NULL, kind ${text} NOT NULL, key ${text} NOT NULL, ${recordExtras}
    at BIGINT, status ${text}, session ${text}, keep_until BIGINT, owner_kind ${text}, owner_key ${text},
    listed_key TEXT, value TEXT NOT NULL,
    PRIMARY KEY (kind, key, tenant)
  );
  CREATE INDEX records_by_time ON records (kind, at) WHERE at IS NOT NULL;
  CREATE INDEX records_by_status ON records (kind, status, at) WHERE at IS NOT NULL AND status IS NOT NULL;
  CREATE INDEX records_by_session ON records (kind, session, at) WHERE at IS NOT NULL AND session IS NOT NULL;

  CREATE TABLE events (
    tenant ${text} NOT NULL, id BIGINT NOT NULL, at BIGINT NOT NULL, type TEXT NOT NULL, data TEXT NOT NULL,
    PRIMARY KEY (tenant, id)
  );

  CREATE TABLE audit_log (
    tenant ${text} NOT NULL, seq BIGINT NOT NULL, at BIGINT NOT NULL, ${logExtras}
    category ${text} NOT NULL, event ${text} NOT NULL,
    session ${text} NOT NULL DEFAULT '', tool ${text} NOT NULL DEFAULT '', subject ${text} NOT NULL DEFAULT '',
    hash TEXT NOT NULL, body TEXT NOT NULL,
    PRIMARY KEY (tenant, seq)
  );
  -- Where several fit a search, SQLite takes the last, so the most selective come last.
  CREATE INDEX audit_by_time ON audit_log (tenant, at, seq) WHERE ${searchable};
  CREATE INDEX audit_by_subject ON audit_log (tenant, subject, seq) WHERE ${searchable} AND subject <> '';
  CREATE INDEX audit_by_tool ON audit_log (tenant, tool, seq) WHERE ${searchable} AND tool <> '';
  CREATE INDEX audit_by_category ON audit_log (tenant, category, seq) WHERE ${searchable} AND category <> 'tool';
  CREATE INDEX audit_by_event ON audit_log (tenant, event, seq) WHERE ${searchable} AND event <> 'call.ok';
  CREATE INDEX audit_by_session ON audit_log (tenant, session, seq) WHERE ${searchable} AND session <> '';
`;

export const LOG_COLUMNS = 'tenant, seq, at, category, event, session, tool, subject, hash, body';

/** The columns of a `RecordRow`, in its order. */
export const RECORD_COLUMNS = 'at, status, session, keep_until, owner_kind, owner_key, listed_key, value';

export const REPLACE_RECORD = `ON CONFLICT (kind, key, tenant) DO UPDATE SET ${RECORD_COLUMNS.replace(/\w+/g, '$& = excluded.$&')}`;
