import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { forEachLeaf } from '../../../base/json.js';
import { visible, visibleLines } from '../../../base/visible.js';
import { policyJsonSchema } from '../../../policy/json-schema.js';
import { readYamlFile } from '../../../policy/yaml-file.js';
import { writeLauncher } from '../../common/launcher.js';
import { agreed, type Consent, offerChange, readText, reverted, type Settings } from '../../common/settings-edit.js';
import { counted, table } from '../output.js';
import { entriesIn, type ServerEntry } from './clients.js';
import { launchOf } from './launch.js';
import { policyText, SCHEMA_FILE } from './policy-text.js';
import { type Surveyed, survey } from './survey.js';
import { gatewayIn, isGuarded, unwrapped, withGateway, wrapped } from './wrap.js';

const SHORTEST_SECRET = 8;
/** A URL's password, or what follows a name such as `--api-key`, `token=` or `Bearer`. */
const SECRET_IN_WORDS =
  /(?<=:\/\/[^:/@]{0,200}:)[^@/ ]+(?=@)|(?<=(?:key|token|secret|password|bearer)(?:[= ]|: ?))[^& ]+/gi;

export interface ServerFlags extends Consent {
  readonly policy?: string;
  readonly undo?: boolean;
}

const say = (text: string): void => console.log(visibleLines(text));

/** Puts the gateway in front of the servers in one client's file, or takes it out again. */
export async function guardServers(settings: Settings, flags: ServerFlags): Promise<void> {
  const consent = { ...flags, hide: secretsIn(settings) };
  const after = flags.undo
    ? reverted(settings, 'gateway', withoutGateways)
    : await withGateways(repaired(settings), consent);
  const outcome = await offerChange(settings, after, 'gateway', consent);
  if (outcome !== 'declined' && !flags.undo && !flags.dryRun) writeLauncher();
  if (outcome !== 'written') say(`${settings.file} was not changed.`);
  else if (flags.undo) say('Restart the client. The policy was left where it is.');
  else say(`Restart the client. To take this back: gatelatch init --undo ${JSON.stringify(settings.file)}`);
}

/** The entries of an earlier run, started as this installation starts them. */
const repaired = (settings: Settings): Settings =>
  entriesIn(settings).reduce((edited, entry) => {
    const flags = gatewayIn(entry)?.flags;
    return flags ? withGateway(edited, entry, flags) : edited;
  }, settings);

/** What may be a credential, so that the terminal does not show it. */
export function secretsIn(settings: Settings): string[] {
  const found = new Set<string>();
  for (const { value } of entriesIn(settings)) {
    const variables = [value.env, value.environment, value.headers, value.http_headers];
    forEachLeaf(
      variables,
      (leaf, path) => /[$]\{|\{env:/.test(String(leaf)) || path.at(-1) === 'GATELATCH_HOME' || found.add(String(leaf)),
    );
    for (const [secret] of [value.url, value.serverUrl, value.httpUrl, value.command, value.args]
      .flat()
      .join(' ')
      .matchAll(SECRET_IN_WORDS))
      found.add(secret);
  }
  return [...found].filter((text) => text.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
}

const withoutGateways = (settings: Settings): Settings => entriesIn(settings).reduce(unwrapped, settings);

async function withGateways(settings: Settings, consent: ServerFlags): Promise<Settings> {
  const found: Surveyed[] = entriesIn(settings).flatMap((entry) => {
    const launch = launchOf(entry);
    const reason = whyLeft(entry) ?? (launch ? undefined : 'it has settings that the gateway cannot take over');
    if (reason) say(`\`${entry.name}\` is left as it is: ${reason}.`);
    return launch && !reason ? [{ entry, launch, folders: [] }] : [];
  });
  if (found.length === 0) return settings;

  // A project's file may have come with a repository, so nothing in it runs unasked.
  const masked = (text: string): string => (consent.hide ?? []).reduce((rest, one) => rest.replaceAll(one, '…'), text);
  const rows = found.map(({ entry, launch }) => [
    entry.name,
    masked('url' in launch ? launch.url : [launch.command, ...launch.args].join(' ')),
  ]);
  console.log(`${visible(settings.file)}\n${table(['SERVER', 'RUNS'], rows, '')}\n`);
  const mayStart = await agreed('Start these servers once, to list their tools?', consent);
  const surveyed = mayStart ? await Promise.all(found.map(({ entry, launch }) => survey(entry, launch))) : found;
  const guarded = surveyed.filter(({ launch, failed }) => !(failed && 'url' in launch));
  for (const server of mayStart ? surveyed : []) say(masked(resultOf(server, guarded.includes(server))));
  if (guarded.length === 0) return settings;

  const policy = resolve(consent.policy ?? join(dirname(settings.file), 'gatelatch.yaml'));
  if (!consent.dryRun) await writePolicy(policy, guarded, consent);
  return guarded.reduce((edited, { entry, launch }) => wrapped(edited, entry, launch, policy), settings);
}

function whyLeft(entry: ServerEntry): string | undefined {
  if (isGuarded(entry)) return 'it is guarded already';
  if (entry.value.disabled === true || entry.value.enabled === false) return 'it is disabled';
  const isElsewhere = entry.path[0] === 'projects' && resolve(entry.project ?? '') !== process.cwd();
  return isElsewhere ? `run this in ${entry.project} to guard it` : undefined;
}

function resultOf({ entry: { name }, tools = [], problems = [], error }: Surveyed, isKept: boolean): string {
  if (!error) return [`\`${name}\` has ${counted(tools.length, 'tool')}.`, ...problems].join('\n  ');
  const next = isKept
    ? 'It will be guarded by what it says of its tools.'
    : 'It stays unguarded until you run this again.';
  return `\`${name}\` was not listed: ${error}. ${next}`;
}

async function writePolicy(file: string, servers: readonly Surveyed[], consent: Consent): Promise<void> {
  if (!existsSync(file)) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, policyText('', servers), { flag: 'wx' });
    say(`\nWrote the policy ${file}. Read its labels once.\n`);
  } else if (/\.ya?ml$/.test(file)) {
    // This throws for a file that does not parse, which an edit would damage.
    readYamlFile(file);
    const before = readText(file);
    await offerChange(before, { ...before, text: policyText(before.text, servers) }, 'policy', consent);
  }
  writeFileSync(join(dirname(file), SCHEMA_FILE), `${JSON.stringify(policyJsonSchema(), null, 2)}\n`);
}
