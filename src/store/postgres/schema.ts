import { BASE_EVENT, EMPTY_LOG, ERASED_EVENT, PRUNED_EVENT } from '../chain.js';
import { firstTables, RECORD_COLUMNS, REPLACE_RECORD } from '../schema.js';

export const CLOCK = 'floor(extract(epoch FROM clock_timestamp()) * 1000)::bigint';
export const CHANNEL = 'gatelatch';

/** The advisory lock that puts one tenant's commits in order. */
export const lockOf = (tenant: string): string => `hashtextextended('gatelatch ' || ${tenant}, 0)`;

/** Lets the rest of this transaction see and change the tenants in `list`, one to a line. */
export const showTenants = (list: string): string => `set_config('gatelatch.tenants', ${list}, true)`;

/** Lets the rest of this transaction see every tenant, and change none. */
export const SHOW_ALL = "set_config('gatelatch.read_all', 'on', true)";

/** Lets the rest of this transaction past the append-only trigger. It still needs the owner's privileges. */
export const REWRITE_LOG = "set_config('gatelatch.rewrite_log', 'on', true)";

/** The same bytes as `nextHash`. */
const hashOf = (previous: string, row: string): string => {
  const columns = 'tenant, seq, at, category, event, session, tool, subject, body'.replace(/\w+/g, `${row}.$&`);
  return `encode(sha256(convert_to(concat_ws(E'\\n', coalesce(${previous}, '${EMPTY_LOG.hash}'), ${columns}), 'UTF8')), 'hex')`;
};

const CHAIN = `
  CREATE FUNCTION gatelatch_chain() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
  DECLARE
    head record;
  BEGIN
    PERFORM pg_advisory_xact_lock(${lockOf('NEW.tenant')});
    SELECT seq, hash INTO head FROM audit_log WHERE tenant = NEW.tenant ORDER BY seq DESC LIMIT 1;
    NEW.seq := coalesce(head.seq, 0) + 1;
    NEW.at := ${CLOCK};
    NEW.hash := ${hashOf('head.hash', 'NEW')};
    RETURN NEW;
  END $$;
  CREATE TRIGGER audit_log_chain BEFORE INSERT ON audit_log FOR EACH ROW EXECUTE FUNCTION gatelatch_chain();

  CREATE FUNCTION gatelatch_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    RAISE 'audit_log is append-only';
  END $$;
  CREATE TRIGGER audit_log_append_only BEFORE UPDATE OR DELETE OR TRUNCATE ON audit_log
    FOR EACH STATEMENT EXECUTE FUNCTION gatelatch_refuse();

  CREATE FUNCTION gatelatch_verify(tenant_name text, OUT ok boolean, OUT entries bigint, OUT broken_at bigint)
  LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
  BEGIN
    PERFORM ${showTenants('tenant_name')};
    SELECT count(*), min(place) FILTER (WHERE seq <> place OR hash <> expected) INTO entries, broken_at FROM (
      SELECT seq, hash, row_number() OVER chain AS place, ${hashOf('lag(hash) OVER chain', 'audit_log')} AS expected
      FROM audit_log WHERE tenant = tenant_name WINDOW chain AS (ORDER BY seq)
    ) AS links;
    ok := broken_at IS NULL;
    entries := coalesce(broken_at - 1, entries);
  END $$;`;

const OWN_TENANT =
  "tenant = ANY ((SELECT string_to_array(current_setting('gatelatch.tenants', true), E'\\n'))::text[])";

const rowSecurity = (table: string): string => `
  ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
  CREATE POLICY own_tenant ON ${table} USING (${OWN_TENANT});
  CREATE POLICY read_all ON ${table} FOR SELECT USING ((SELECT current_setting('gatelatch.read_all', true) = 'on'));`;

/**
 * Commits the batches of several tenants. Every list holds arrays that start with the tenant. A tenant's batch is left
 * out if its lock is taken (`busy`), or if a record that it read has changed (`stale`, with the record as it is now).
 * Nothing is written if `assumed_now` is far from the clock (`late`). Version 0 stands for a missing record.
 */
const COMMIT = `
  CREATE FUNCTION gatelatch_commit(
    tenants text[], writers text[], wait boolean, flush boolean, assumed_now bigint, new_version bigint,
    reads jsonb, puts jsonb, deletes jsonb, entries jsonb, emits jsonb,
    OUT clock bigint, OUT late boolean, OUT busy text[], OUT stale json
  ) LANGUAGE plpgsql SET search_path FROM CURRENT SET lock_timeout = '5s'
    SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
  DECLARE
    left_out text[];
  BEGIN
    IF current_setting('transaction_isolation') <> 'read committed' THEN
      RAISE 'set default_transaction_isolation to read committed for this role' USING ERRCODE = 'invalid_transaction_state';
    END IF;
    PERFORM ${showTenants("array_to_string(tenants, E'\\n')")};
    IF wait THEN
      PERFORM pg_advisory_xact_lock(${lockOf('tenants[1]')});
      busy := '{}';
    ELSE
      busy := ARRAY(SELECT name FROM unnest(writers) AS name WHERE NOT pg_try_advisory_xact_lock(${lockOf('name')}));
    END IF;

    SELECT json_agg(json_build_array(r->>0, r->>1, r->>2, coalesce(found.version, 0), found.value)),
      busy || array_agg(DISTINCT r->>0) INTO stale, left_out
    FROM jsonb_array_elements(reads) AS r LEFT JOIN LATERAL (
      SELECT version, value FROM records WHERE kind = r->>1 AND key = r->>2 AND tenant = r->>0 LIMIT 1
    ) AS found ON true
    WHERE coalesce(found.version, 0) <> (r->3)::bigint;

    clock := ${CLOCK};
    late := coalesce(abs(clock - assumed_now) > 1000, false);
    IF late THEN RETURN; END IF;

    IF puts <> '[]' THEN
      INSERT INTO records (tenant, kind, key, version, ${RECORD_COLUMNS})
      SELECT r->>0, r->>1, r->>2, new_version, (r->>3)::bigint, r->>4, r->>5, (r->>6)::bigint, r->>7, r->>8, r->>9, r->>10
      FROM jsonb_array_elements(puts) AS r WHERE r->>0 <> ALL (left_out)
      ${REPLACE_RECORD}, version = excluded.version;
    END IF;
    IF deletes <> '[]' THEN
      DELETE FROM records WHERE ctid = ANY (ARRAY(
        SELECT (SELECT ctid FROM records WHERE kind = r->>1 AND key = r->>2 AND tenant = r->>0)
        FROM jsonb_array_elements(deletes) AS r WHERE r->>0 <> ALL (left_out)
      ));
    END IF;
    IF entries <> '[]' THEN
      INSERT INTO audit_log (tenant, category, event, session, tool, subject, body)
      SELECT r->>0, r->>1, r->>2, r->>3, r->>4, r->>5, r->>6
      FROM jsonb_array_elements(entries) AS r WHERE r->>0 <> ALL (left_out);
    END IF;
    IF emits <> '[]' THEN
      INSERT INTO events (tenant, id, at, type, data)
      SELECT r->>0, (SELECT coalesce(max(id), 0) FROM events WHERE tenant = r->>0) + (r->1)::bigint, clock, r->>2, r->>3
      FROM jsonb_array_elements(emits) AS r WHERE r->>0 <> ALL (left_out);
      PERFORM pg_notify('${CHANNEL}', r->>0) FROM jsonb_array_elements(emits) AS r WHERE r->>0 <> ALL (left_out);
    END IF;
    IF flush AND current_setting('synchronous_commit') = 'off' THEN
      PERFORM set_config('synchronous_commit', 'on', true);
    END IF;
  END $$;`;

/** Erasure and pruning. The database checks that an entry accounts for each replaced row, but not its signature. */
const REPLACED_ROWS = `
  ALTER TABLE audit_log ADD COLUMN replaced_by BIGINT;

  CREATE OR REPLACE FUNCTION gatelatch_refuse() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN
    IF TG_OP <> 'TRUNCATE' AND current_setting('gatelatch.rewrite_log', true) = 'on' THEN RETURN NULL; END IF;
    RAISE 'audit_log is append-only';
  END $$;

  CREATE OR REPLACE FUNCTION gatelatch_verify(tenant_name text, OUT ok boolean, OUT entries bigint, OUT broken_at bigint)
  LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
  DECLARE
    base bigint;
  BEGIN
    PERFORM ${showTenants('tenant_name')};
    SELECT coalesce(max(oldest.seq), 0) INTO base
    FROM (SELECT * FROM audit_log WHERE tenant = tenant_name ORDER BY seq LIMIT 1) AS oldest
    JOIN audit_log AS reason ON reason.tenant = tenant_name AND reason.seq = oldest.replaced_by
    WHERE CASE WHEN oldest.event = '${BASE_EVENT}' AND reason.event = '${PRUNED_EVENT}'
      THEN (reason.body::json->>'through')::bigint >= oldest.seq END;

    SELECT count(*), min(place) FILTER (WHERE seq <> place OR CASE WHEN replaced_by IS NULL THEN hash <> expected
      ELSE NOT EXISTS (
        SELECT FROM audit_log AS reason WHERE reason.tenant = tenant_name AND reason.seq = links.replaced_by
          AND reason.event = '${ERASED_EVENT}'
          AND strpos(reason.body, encode(sha256(convert_to(links.expected || links.hash, 'UTF8')), 'hex')) > 0
      ) END) INTO entries, broken_at
    FROM (
      SELECT seq, hash, replaced_by, greatest(base - 1, 0) + row_number() OVER chain AS place,
        ${hashOf('lag(hash) OVER chain', 'audit_log')} AS expected
      FROM audit_log WHERE tenant = tenant_name WINDOW chain AS (ORDER BY seq)
    ) AS links WHERE place > base;
    ok := broken_at IS NULL;
    entries := coalesce(broken_at - 1 - base, entries);
  END $$;

  -- The planner's statistics keep sample values, where no erasure reaches. Restating a type drops those it has.
  ALTER TABLE audit_log ALTER body TYPE TEXT, ALTER body SET STATISTICS 0;
  ALTER TABLE records ALTER value TYPE TEXT, ALTER value SET STATISTICS 0;
  ALTER TABLE events ALTER data TYPE TEXT, ALTER data SET STATISTICS 0`;

export const MIGRATIONS = [
  `${firstTables({ text: 'TEXT COLLATE "C"', recordExtras: 'version BIGINT NOT NULL,' })}
  ALTER TABLE records SET (fillfactor = 70, autovacuum_vacuum_scale_factor = 0.05);
  ${CHAIN}
  ${['records', 'events', 'audit_log'].map(rowSecurity).join('')}
  ${COMMIT}`,
  REPLACED_ROWS,
];
