import { createHash } from 'node:crypto';
import { GateError } from '../base/errors.js';
import { EMPTY_LOG, SEARCH_COLUMNS, searchColumn } from '../store/chain.js';
import { wholeNumber } from '../store/sql.js';
import type { ChainRow } from '../store/types.js';
import { CSV_HEADER, csvLine } from './csv.js';
import { involves } from './search.js';
import { signed } from './signature.js';
import type { ExportFilters, ExportOptions } from './types.js';
import { type LogSources, planChecks } from './verify.js';

/** The last line of a JSONL export, signed. It also names the filters that chose the entries. */
export interface Seal extends ExportFilters {
  readonly store: string;
  readonly at: number;
  /** The last `seq`, in an export of what was about to be pruned. */
  readonly through?: number;
  readonly entries: number;
  /** SHA-256 of the lines before it. */
  readonly digest: string;
}

/** The filters that choose among one tenant's entries. */
export const ENTRY_FILTERS = ['since', 'until', 'person', ...SEARCH_COLUMNS] as const;
const FILTERS = ['tenant', ...ENTRY_FILTERS] as const;

export function matcher(filters: ExportFilters): (row: ChainRow) => boolean {
  const since = wholeNumber('since', filters.since) ?? Number.NEGATIVE_INFINITY;
  const until = wholeNumber('until', filters.until) ?? Number.POSITIVE_INFINITY;
  const wanted = SEARCH_COLUMNS.filter((column) => filters[column] !== undefined).map(
    (column) => [column, searchColumn(filters[column])] as const,
  );
  const { person } = filters;
  return (row) =>
    !(row.at < since || row.at > until) &&
    wanted.every(([column, value]) => row[column] === value) &&
    (person === undefined || involves(row, person));
}

/** The body goes in as it is stored, unless it is past a break and might not be one line of JSON. */
function jsonLine({ tenant, seq, at, hash, body, replaced }: ChainRow, previous: string, sound: boolean): string {
  const place = JSON.stringify({ tenant, seq, at, previous, hash, replacedBy: replaced?.by?.seq }).slice(0, -1);
  return sound ? `${place},"entry":${body}}\n` : `${place},"unverified":${JSON.stringify(String(body))}}\n`;
}

/** With `through`, it ends at that `seq`. */
export async function* exportLog(sources: LogSources, options: ExportOptions, through?: number): AsyncIterable<string> {
  const { format } = options;
  if (format !== 'jsonl' && format !== 'csv') throw new GateError('invalid_query', '`format` must be `jsonl` or `csv`');
  const filters: ExportFilters = Object.fromEntries(
    FILTERS.filter((name) => options[name] !== undefined).map((name) => [name, options[name]]),
  );
  const matches = matcher(filters);
  const plan = await planChecks(sources, filters);
  const digest = createHash('sha256');
  let { problem } = plan;
  let entries = 0;

  if (format === 'csv') yield CSV_HEADER;
  for (const { tenant, check, reaches } of plan.tenants) {
    let previous = EMPTY_LOG.hash;
    for await (const row of sources.store.chain(tenant)) {
      const sound = check.add(row);
      if (matches(row)) {
        const line = format === 'csv' ? csvLine(row) : jsonLine(row, previous, sound);
        digest.update(line);
        entries++;
        yield line;
      }
      previous = row.hash;
      if (row.seq === through) break;
    }
    problem ??= (check.head.seq === through ? check.broken : check.end(through ?? reaches))?.problem;
  }
  if (problem) throw new GateError('audit_broken', `the export is not sealed, because ${problem}`);
  if (format === 'csv') return;
  const seal: Seal = {
    ...filters,
    ...(through && { through }),
    store: sources.store.location,
    at: Date.now(),
    entries,
    digest: digest.digest('hex'),
  };
  yield `${JSON.stringify({ seal: signed('export', seal, sources.keys.signing()) })}\n`;
}
