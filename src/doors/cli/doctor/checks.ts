import { createPrivateKey } from 'node:crypto';
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { messageOf } from '../../../base/errors.js';
import { DAY_MS } from '../../../base/time.js';
import { namedGroups } from '../../../decide/admit.js';
import type { OpenGate } from '../../../gate/api.js';
import { openGate } from '../../../gate/open.js';
import { hookStatus } from '../../hooks/setup/status.js';
import { clientStatus } from '../init/index.js';
import { counted, megabytes, progressLine } from '../output.js';

export interface CheckResult {
  /** `off`: not there, and nothing needs it. */
  readonly state: 'ok' | 'off' | 'warning' | 'fault';
  readonly detail: string;
  readonly mend?: string;
}

type Check = (gate: OpenGate) => CheckResult[] | Promise<CheckResult[]>;

const finding =
  (state: CheckResult['state']) =>
  (detail: string, mend?: string): CheckResult => ({ state, detail, mend });
const [ok, off, warning, fault] = [finding('ok'), finding('off'), finding('warning'), finding('fault')];

const OBSERVING = warning(
  'OBSERVE MODE IS ON: calls that would ask or hit a limit run anyway, and are only recorded',
  'run `gatelatch policy suggest`, then remove `mode: observe` from the policy',
);

const policy: Check = ({ policy: { file, document } }) => [
  file ? ok(`${file} is valid`) : off('none is named by --policy or $GATELATCH_POLICY, so the defaults apply'),
  ...(document.mode === 'observe' ? [OBSERVING] : []),
];

function privacyOf(path: string, mode: '600' | '700'): CheckResult[] {
  const isShared = process.platform !== 'win32' && existsSync(path) && (statSync(path).mode & 0o077) !== 0;
  return isShared ? [fault(`other users can open ${path}`, `chmod ${mode} '${path}'`)] : [];
}

const store: Check = async ({ status }) => {
  const location = await status.checkWritable();
  const shared = isAbsolute(location) ? privacyOf(location, '600') : [];
  return [ok(`${location} can be written`), ...shared];
};

/** The store's size, and whether what `audit.retainDays` says is happening. */
async function retention({ audit, policy }: OpenGate): Promise<CheckResult> {
  const days = policy.document.audit?.retainDays;
  const size = `the store takes ${megabytes(await audit.size())}`;
  if (days === undefined) return ok(`${size}; every entry is kept, unless you set \`audit.retainDays\``);
  const overdue = await audit.query({ until: Math.max(0, Date.now() - (days + 2) * DAY_MS), limit: 1000 });
  if (overdue.every(({ event }) => event === 'audit.base'))
    return ok(`${size}; entries are kept for ${counted(days, 'day')}`);
  const mend = 'run `gatelatch audit prune`; on PostgreSQL, each day and as the owner of the tables';
  return warning(`${size}, and holds entries older than ${counted(days, 'day')}`, mend);
}

const log: Check = async (gate) => {
  const { audit } = gate;
  const show = progressLine();
  const onProgress = (count: number): void => show(`Verified ${counted(count, 'entry', 'entries')}`);
  const result = await audit.verify({ onProgress }).finally(show);
  if (result.ok) return [ok(`intact, ${counted(result.entries, 'entry', 'entries')}`), await retention(gate)];
  const mend = 'find out who changed the store; if you emptied or restored it yourself, run `gatelatch audit reset`';
  return [fault(`broken at entry ${result.brokenAt} of tenant ${result.tenant}: ${result.problem}`, mend)];
};

const keys: Check = ({ home }) => {
  const folder = join(home, 'keys');
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.pem')) : [];
  const faults = files.flatMap((name): CheckResult[] => {
    try {
      createPrivateKey(readFileSync(join(folder, name)));
      return privacyOf(join(folder, name), '600');
    } catch (error) {
      const mend = 'restore it from a backup; a new key would not verify what this one signed';
      return [fault(`${join(folder, name)} is no key: ${messageOf(error)}`, mend)];
    }
  });
  const all = [...privacyOf(home, '700'), ...faults];
  return all.length > 0 ? all : [ok(`${counted(files.length, 'key')} in ${home}, private`)];
};

const workspace: Check = (gate) =>
  gate.workspace.map((root) =>
    existsSync(root) ? ok(root) : fault(`${root} does not exist`, "create it, or correct the policy's `workspace`"),
  );

/** Sends a harmless command down the whole pipeline, on a gate that records nothing. */
const sandbox: Check = async ({ policy: { document }, home }) => {
  const folder = mkdtempSync(join(tmpdir(), 'gatelatch-doctor-'));
  const gate = await openGate({
    home,
    store: ':memory:',
    defaults: { groups: ['sys'], workspace: folder },
    shortLived: true,
  });
  try {
    const { status, decision, text } = await (await gate.session()).call({
      tool: 'shell_exec',
      args: { command: 'true' },
    });
    if (status === 'ok') return [ok('bubblewrap runs commands')];
    const mend = status === 'denied' ? decision.reasons[0]?.message : text;
    if (namedGroups(document).includes('sys')) return [fault('shell_exec cannot run', mend)];
    return [off('there is none, and only shell_exec needs one', mend)];
  } finally {
    await gate.close();
    rmSync(folder, { recursive: true });
  }
};

const upstreams: Check = async (gate) => {
  const { surveyUpstreams } = await import('../../mcp/inspect.js');
  const { servers, definitions } = await surveyUpstreams(gate);
  const found = servers.flatMap(({ name, tools, error, problems }): CheckResult[] => [
    error
      ? fault(error, `check \`servers.${name}\` in the policy, and try its command or URL by hand`)
      : ok(`${name} offers ${counted(tools, 'tool')}`),
    ...problems.map((detail) => warning(detail)),
  ]);
  // The tools of a server that is down or disabled are not known, so no name can be judged.
  const { document } = gate.policy;
  if (document.servers && servers.filter(({ error }) => !error).length === Object.keys(document.servers).length) {
    const { nameFindings } = await import('../../../policy/lint.js');
    for (const { path, message } of nameFindings(document, gate.definitions(definitions)))
      found.push(warning(`${path.join('.')}: ${message}`, 'correct the name, unless it is that of a tool in code'));
  }
  if ((await gate.pins.list({ limit: 1 })).length > 0)
    found.push(warning('new or changed tools are hidden', 'review them with `gatelatch pins`'));
  return found.length > 0 ? found : [off('the policy names no `servers`')];
};

const hooks: Check = () =>
  hookStatus().flatMap(({ host, title, files, problems, notes }): CheckResult[] => {
    if (problems.length > 0) return problems.map((problem) => fault(`${title}: ${problem}`));
    if (files.length === 0) return [off(`not installed; \`gatelatch hook install ${host}\` guards ${title}`)];
    return [ok([`${title} is guarded through ${files.join(' and ')}`, ...notes].join('\n'))];
  });

const clients: Check = () =>
  clientStatus().flatMap(({ file, guarded, unguarded, problems }) => {
    if (problems.length > 0) return problems.map((problem) => fault(problem, 'run `gatelatch init`'));
    return [
      ...guarded.map((name) => ok(`\`${name}\` is guarded in ${file}`)),
      ...unguarded.map((name) => off(`\`${name}\` is not guarded in ${file}; see \`gatelatch init\``)),
    ];
  });

const calls: Check = async (gate) =>
  (await gate.uncertain.list({ limit: 1 })).length > 0
    ? [warning('the result of a write is not known', 'see `gatelatch uncertain`, and settle it')]
    : [];

const channels: Check = async (gate) =>
  (await gate.channels())
    .filter(({ failing }) => failing)
    .map(({ name, error }) => fault(`${name} fails: ${error}`, `check \`notify.channels.${name}\``));

export const CHECKS: Readonly<Record<string, Check>> = {
  policy,
  store,
  log,
  keys,
  workspace,
  sandbox,
  upstreams,
  hooks,
  clients,
  calls,
  channels,
};
