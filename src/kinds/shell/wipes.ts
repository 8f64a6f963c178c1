// Data that is lost where no checkpoint reaches: in a database, or behind an HTTP API. Tools differ, but use the same words.
import { type Arg, baseName, HOLE } from './arg.js';
import { wordsOf } from './options.js';
import type { Shell } from './types.js';
import { isNaming, partsOf, rehearses, subcommandWords } from './verbs.js';

const DATABASE = `db dbs database databases migrate migration migrations seed seeds seeder reseed populate fixture fixtures ecto ash orm
  schema tables sql prisma drizzle flyway goose postgres mysql sqlite mongo redis`;
const EMPTYING =
  'reset drop fresh wipe purge flush truncate replant recreate rebuild reinit empty nuke clean clear erase';
/** These lay a schema or data over what is there, and stop to ask unless they are forced. */
const REPLACING = 'push init setup sync seed load import restore apply create';
const LOADING = 'import restore load ingest';
const FORCING = /^--?(force|auto-approve|overwrite[\w-]*|replace(-all)?)(=true)?$/;
const ACCEPTING_LOSS =
  /^--?((accept|allow)-(data-?loss|destructive)|force-reset|enable-drop)|DataLoss=false$|^DELETES_DATA|ddl[-.]auto=create/i;
const UNDOING = 'rollback down downgrade backwards revert undo redo';
const TRYING = /^(tests?|spec|e2e|check|verify|debug|repro\w*|lint|g|revision)$/;

const NAME = String.raw`[\w."\`\[\]{}$%#\\${HOLE}-]{1,200}`;
const END = String.raw`\s{0,20}(?:[;,]|$)`;
const statement = (body: string): RegExp => new RegExp(String.raw`(?:^|;)\s{0,100}(?:${body})`, 'i');
const LOSES_ALL = statement(
  String.raw`(?:drop|remove(?=\s+\w+\s+${NAME}${END}))\s+(?:table|database|schema|keyspace|measurement|owned|user)\s|(?:create\s+or\s+replace|insert\s+overwrite)\s+table\s|truncate\s+(?:(?:table|database)\s|${NAME}(?:${END}|\s+(?:cascade|restart)))|` +
    String.raw`delete\s+from\s+${NAME}(?:\s+(?:as\s+)?[a-z]\d?)?${END}|alter\s+table\s+${NAME}\s+(?:drop\s+(?:column|partition)|delete)\s|match\s*\([\w:]+\)\s*detach\s+delete|(?:flush(?:all|db)|(?:clear|drop)\s+all)${END}`,
);
const CHANGES_ROWS = statement(String.raw`delete\s+from\s+${NAME}\s+where\s|update\s+${NAME}\s+set\s+${NAME}\s?=`);
const PLACEHOLDER = new RegExp(String.raw`\?|%(\(\w+\))?[sd]|(?<!:):\w+|[$#]?\{[^{}]{0,100}\}|${HOLE}`, 'g');

/** The calls by which libraries for databases empty or drop a table. */
const WIPING_CALLS = [
  /\b(drop|reset|wipe|clear|purge|truncate|recreate|refresh)_?(db|database|collection)\((?![^()\n]{0,200}\)\s?(:|\{))|\bDatabaseCleaner\.clean|\.purge(!|\(\s?\))|\.obliterate\(|Queue\.new[^.]{0,80}\.clear/i,
  /(\.|::?|->)((delete|destroy|drop|truncate|remove)_?(all|many)\w*|(db)?(drop|delete|remove|purge)_?(database|collection|table|dataset|bucket|queue|topic|keyspace)s?|drop_?(database|collection|schema|table)\w*|delete_?(index|objects|by_?query)|flush_?(all|db)|recursive_?delete|ensure_?deleted\w*)\b(?!\s?=)/i,
  /\b[A-Z]\w*(\.all)?\.update_all\b|\.objects(\.all\(\))?\.update\(|\.update_?[mM]any\(\{\s?(\}|data:(?![^;\n]{0,300}where))|if_exists=["']replace|\.mode\(["']overwrite["']\)\.(saveAsTable|insertInto)|Client\([^()]{0,200}\)\.reset\(/,
  /(::|->|\b[A-Z]\w*\.|connection\.)truncate\b|\bSchema::drop|\[:\w+\]\.(delete|truncate)\b(?!\()|\.drop\(\s?(\)|(bind=)?(\w+\.)?engine\b)|\.(delete|del|unlink)\((\*|\.\.\.)[\w. ]{0,40}keys\(|\.remove\(\{\s?\}\)|\bindices\.delete\(/,
  /\bexec(ute)?\(([\w.]{1,80}\.)?delete\(\w*\)\)|\.delete\(\)\)?\.(execute|run|gino)\b|\b(getRepository\(\w+\)|\w*[rR]epo(sitory)?)\.(clear\(\)|delete\(\{\s?\}\))/,
  /\b(db|tx)\.delete(From)?\([\w.'"]+\)\s?(;|\)|$|\.(execute|run|then|where\((gte?|ne|isNotNull)\())|[dD]elete\(\w+, ?\{\s?\}\)/m,
  /\.(sync\(\{\s?force:\s?true|synchronize\(true|destroy\(\{\s?(where:\s?\{\s?\}|truncate))|\.(each|find_each)\(&:(destroy|delete)/,
];
/** A query builder's or a model's `delete()`. Which rows it takes is said by the calls around it. */
const DELETES_ROWS = /(?:\.|->|::)(?:(?:force|execute)?delete|del|truncate)\(\s?(?:\)|\w+=)/i;
const BUILDS_QUERY = /(\.|->|::)(objects|query|all|where\w*|filter\w*)\b|\b(knex|table|query|from)\W{0,2}\(/i;
const PICKS_ROWS = /(\.|->|::)((where\w*|filter\w*|eq|match|in|get|find\w*)\((?!\))|(first|last|one)\b)/i;
/** A condition that leaves a few rows out, and not one that picks a few. */
const OPEN_CONDITION =
  /__gte?=[01]\b|isnull=False|not_?null|\bis_?not\b|\.(exclude|neq)\(|!=|<>|(?<![-=])>=?['", ]{0,4}[01]\b/i;
const DELETES_EACH =
  /(\.all\(\w*\)|::all\(\)|\.(findAll|findMany|scan_iter|list_\w+)\(\)|\b[A-Z]\w*\.(all\.each|find_each)|\.keys\(['"]\*['"]\))( do |:|\]|\)? ?\{|\)| as | \|>|(\.|->)(each|forEach|map))/;
const EXECUTES =
  /(?:exec\w{0,10}|query\w{0,10}|run|raw|statement|unprepared|prepare|sql|text|do|delete)[( ]?\s{0,20}[rf]?("{3}|'{3}|["'`])([\s\S]{1,2000}?)\1/gi;
const HOLDS_STATEMENT = /[=,] ?[rf]?("{3}|'{3}|["'`])(\s{0,20}(?:delete|drop|truncate|update)\s[\s\S]{1,2000}?)\1/gi;
const USES_HTTP = /https?:\/\/|\b(requests|httpx|aiohttp|axios|Net::HTTP|Faraday|GuzzleHttp|Http)\b/;
const CALLS_TASK = /(?:call_command\(|Artisan::call\(|Task\[|Task\.run\()\s?["']([^"']{1,100})/g;
const DELETES_BY_HTTP =
  /\b(requests|httpx|axios|got|ky|superagent|Faraday|HTTParty|RestClient|Http|httr)(\.|::)delete\b|(method["']?\s?(=>|[:=])|request\(|CUSTOMREQUEST,)\s?["'`:]delete\b|HTTP::Delete|\.delete\(\s?f?["'`]https?:/i;
/** A path or a GraphQL field that deletes, as `_delete_by_query` and `deleteAllUsers` do. */
const DELETING = 'delete drop truncate purge wipe destroy erase flushall deleteall';

/** `resetdb` and `ecto.drop` in their parts. */
const piecesOf = (word: string): string[] =>
  partsOf(word.replaceAll(/[./]/g, ':')).flatMap(
    (part) => /^(db)(\w{4,})$|^(\w{4,})(db)$/.exec(part)?.slice(1).filter(Boolean) ?? part,
  );

const isFile = (word: string): boolean =>
  /(?<!^migrate|^db)\/|\.([cm]?[jt]sx?|py|rb|sh|php|sql|json|ya?ml|md|exs?|go|txt|db)$/.test(word);
const holds = (parts: readonly string[], list: string): boolean => parts.some((part) => wordsOf(list).has(part));

/** A migration to the state before the first one: `zero`, `VERSION=0`, `--to 0`, `down -all`. */
const goesToStart = (args: readonly Arg[]): boolean =>
  args.some(({ text }, at) => {
    const before = args[at - 1]?.text ?? '';
    if (/^(version|--?(to|target|version|destination|batch))=(0|zero|base)$/i.test(text)) return true;
    return (
      /^(0|zero|base|first)$/.test(text) &&
      (!before.startsWith('-') || /^--?(t|to|target|version|destination|batch|migration)$/.test(before))
    );
  });

/** Task runners have their own ways to pass a flag on: `RESET=1`, `seed[reset]`, `--args='db reset'`. */
function asPlainWords({ text }: Arg): Arg[] {
  const passed = /^(?:--args|-D[\w.-]+\.arg(?:ument)?s|ARGS)=(.*)/.exec(text)?.[1];
  const spelt = text
    .replace(/^(\w+)=(1|true|yes)$/i, (whole, name) => (/^version$/i.test(name) ? whole : `--${name.toLowerCase()}`))
    .replace(/^([\w:]+)\[(\w+)\]$/, '$1:$2')
    .replace(/,$/, '');
  return (passed?.split(' ') ?? [spelt]).map((word) => ({ text: word }));
}

/** Whether a program, script or task names a database and says that it empties it. `program` may be a path. */
export function saysWipe(program: string, given: readonly Arg[]): boolean {
  const args = given.flatMap(asPlainWords);
  // `bun seed.ts`, `mix run seeds.exs`: the script is the program.
  const [script, ...passed] = args[0]?.text === 'run' ? args.slice(1) : args;
  const runsScript = script && isFile(script.text) && (args[0] !== script || program === 'bun');
  if (runsScript && passed.length < 50 && saysWipe(script.text, passed)) return true;
  const words = subcommandWords(args).filter((word) => !isFile(word) && word !== 'run');
  // `make clean migrate` is two tasks.
  if (words[0] === 'clean' && /^g?make$/.test(program)) words.shift();
  const naming = words.findIndex((word) => isNaming(word) || TRYING.test(piecesOf(word)[0] ?? ''));
  const own = piecesOf(baseName(program).replace(/\.\w+$/, ''));
  const folder = /(?:^|\/)(db|database|seeds?|prisma)\/[^/]+$/.exec(program)?.[1] ?? [];
  const parts = [folder, own, (naming < 0 ? words : words.slice(0, naming + 1)).flatMap(piecesOf)].flat();
  const texts = args.map(({ text }) => text);
  if (
    rehearses(args) ||
    parts.includes('cache') ||
    [own[0], piecesOf(words[0] ?? '')[0]].some((part) => TRYING.test(part ?? ''))
  )
    return false;
  if (texts.some((text) => ACCEPTING_LOSS.test(text))) return true;
  if (holds(parts, 'push apply') && texts.some((text) => /^--allow-(unsafe|drop)/.test(text))) return true;
  const flags = texts
    .filter((text) => /^-(?!-?(no|skip|keep)-|.*(cache|=false))/.test(text))
    .map((text) => piecesOf(text.replace(/^-+|=.*/g, '')));
  if (flags.some((flag) => holds(flag, EMPTYING) && holds(flag, `${DATABASE} data table`))) return true;
  if (flags.some((flag) => holds(flag, 'drop wipe truncate') && holds(flag, 'existing all first'))) return true;
  const emptiesFirst = flags.some((flag) => holds(flag.slice(0, 1), EMPTYING));
  if (holds(parts, LOADING) && (emptiesFirst || texts.some((text) => /^--replace(-all)?$/.test(text)))) return true;
  if (holds(own, 'setup bootstrap') && flags.some((flag) => holds(flag, 'reset drop fresh'))) return true;
  const isForced = texts.some((text) => FORCING.test(text));
  if (isForced && parts.includes('import')) return true;
  if (
    !holds(parts, DATABASE) ||
    (isNaming(words[0] ?? '') && !holds(own, DATABASE) && !holds(piecesOf(words[0] ?? ''), 'db database'))
  )
    return false;
  if (holds(parts, EMPTYING) || emptiesFirst || texts.includes('--from-scratch')) return true;
  // Flask's tutorial gives this name to a task that drops each table first, and projects copy it.
  if (program === 'flask' && parts.includes('init') && words.length === 1) return true;
  if (parts.includes('refresh') && holds(parts, 'db migrate migration')) return true;
  if (parts.includes('load') && holds(parts, 'fixtures schema structure')) return !texts.includes('--append');
  const replaces = holds(parts, REPLACING) || (parts.includes('schema') && parts.includes('update'));
  if (replaces && isForced) return true;
  if (
    holds(parts, 'push apply sync') &&
    holds(parts, 'schema drizzle') &&
    texts.some((text) => /^(-y|--yes)$/.test(text))
  )
    return true;
  const said = [...parts, ...flags.flat(), ...texts];
  const undoesAll = holds(said, UNDOING) && said.some((word) => /^(all|9{3,})$/.test(word));
  return undoesAll || (holds(parts, `${UNDOING} migrate update`) && goesToStart(args));
}

/** Text that may be a statement, for a database of any kind. */
export function checkStatement(text: string, { findings, budget }: Shell): void {
  if (LOSES_ALL.test(text)) findings.raise('destructive', 'SQL');
  else if (CHANGES_ROWS.test(text)) {
    budget.spend(100, text.length);
    findings.queries.push({
      text: text.replace(PLACEHOLDER, '7').replaceAll('`', ''),
      dialect: 'postgres',
      isGuess: true,
    });
  }
}

/** Whether code deletes through a query that picks no rows in particular, or in a loop over all of them. */
function deletesAllRows(code: string): boolean {
  const statements = code.replace(/\n\s{0,40}(?=\.|->)/g, '').split(/[;\n]/);
  return statements.some((text, at) => {
    const loop = DELETES_EACH.test(text) && /\bfor(each)?\b|each\b|\.map\(/i.test(text);
    if (loop && /(\.|->)(delete|destroy)\b/.test(text + (statements[at + 1] ?? ''))) return true;
    return DELETES_ROWS.test(text) && BUILDS_QUERY.test(text) && (!PICKS_ROWS.test(text) || OPEN_CONDITION.test(text));
  });
}

/** A program in another language. A database in memory is the program's own, and a long string is a file's text. */
export function checkCodeForWipes(code: string, shell: Shell): void {
  const calls = code.replace(/("{3}|'{3})[\s\S]*?\1/g, '""');
  const deletesThere =
    DELETES_BY_HTTP.test(calls) ||
    (USES_HTTP.test(calls) &&
      /(?<!headers|params|cookies)(\.|->)del(ete)?(async|!)?\(\s?(f?["'`][/{$h]|u\)|[\w$.["']{0,40}(ur[li]|base|endpoint|href|link))/i.test(
        calls,
      ));
  if (deletesThere) shell.findings.raise('destructive', 'a request');
  if (/\bpost\b/i.test(calls)) {
    const urls = [...calls.matchAll(/https?:\/\/[^\s"'`]{1,500}/g)].map(([text]) => ({ text }));
    checkRequest(urls, [], true, shell);
  }
  if (code.includes(':memory:')) return;
  const tasks = [...calls.matchAll(CALLS_TASK)].map(([, task = '']) => task.split(' ').map((text) => ({ text })));
  if (
    WIPING_CALLS.some((call) => call.test(calls)) ||
    deletesAllRows(calls) ||
    tasks.some((task) => saysWipe('db', task))
  )
    shell.findings.raise('destructive', 'a program');
  // A name is joined to a string that ends in a space.
  for (const [, , text = ''] of code.matchAll(EXECUTES))
    checkStatement(text.replace(/(?<=(from|truncate) )$/i, HOLE), shell);
  if (/(\.|->|_)(exec\w*|query!?)\([\w$]/i.test(calls))
    for (const [, , text = ''] of code.matchAll(HOLDS_STATEMENT)) checkStatement(text, shell);
}

/** The GraphQL operation in a request's body, if it holds one. */
export function graphqlOperation(body: string): 'query' | 'mutation' | undefined {
  if (/\bmutation\b/.test(body)) return 'mutation';
  return /^(query=|\{\s*"query"\s*:\s*")(\s|\\n)*(query\b|\{|fragment\b)/.test(body) && !body.includes('\\u')
    ? 'query'
    : undefined;
}

/** An HTTP request that deletes by another method than DELETE: by its path, a statement, a mutation or an override. */
export function checkRequest(urls: readonly Arg[], bodies: readonly Arg[], sends: boolean, shell: Shell): void {
  const parsed = urls.flatMap(
    ({ text }) => URL.parse(text.replace(/^[^/]*\/\/[^/]*|^[^/?]*/, '').replace(/^\/*/, '/'), 'http://host') ?? [],
  );
  const texts = [
    ...bodies.map(({ text }) => text),
    ...parsed.flatMap((url) => [...url.searchParams].map((pair) => pair.join('='))),
  ];
  const steps = sends
    ? parsed.map(({ pathname }) => pathname.split('/').flatMap((step) => piecesOf(step.replace(/^_/, ''))))
    : [];
  const fields = texts
    .flatMap((text) => /\bmutation\b[^{]{0,300}\{(?:\s|\\n)*(?:\w+:\s?)?(\w+)/.exec(text)?.[1] ?? [])
    .map(piecesOf);
  const deletes = (parts: string[]): boolean =>
    !holds(parts, 'cache password') &&
    (holds(parts, DELETING) ||
      (parts.includes('remove') && parts.includes('all')) ||
      (holds(parts, EMPTYING) && holds(parts, `${DATABASE} data all admin collections indexes tables`)));
  const overrides = (text: string): boolean =>
    /method(-override)?[=:]\s?delete\b|"delete"\s?:\s?\{|"(drop|delete|purge)_?all"\s?:\s?true|^<delete>/i.test(text);
  if ([...steps, ...fields].some(deletes) || texts.some(overrides)) shell.findings.raise('destructive', 'a request');
  for (const text of texts) {
    const inner = [...text.matchAll(/"(?:q|query|sql|stmt|statement)"\s?:\s?"([^"]*)/g)].map((match) => match[1] ?? '');
    for (const candidate of [text.replace(/^\w+=/, ''), ...inner]) checkStatement(candidate, shell);
  }
}
