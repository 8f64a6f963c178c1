import { isLoopback } from '../../../base/loopback.js';
import type { Dialect } from '../../types.js';
import { isLoopbackUrl } from '../addresses.js';
import { type Arg, joined, withText } from '../arg.js';
import { showsSecret } from '../secrets.js';
import type { Call } from '../types.js';
import { checkCodeForWipes, checkStatement } from '../wipes.js';

const SHOWING_COMMAND =
  /^(\\(d\w*|l|list|x|z|q|c|connect|conninfo|timing|pset|echo|encoding|sf|sv|t|a)\+?|\.(tables|schema|fullschema|indexes|indices|databases|dbinfo|headers?|mode|width|dump|show|timer|separator|nullvalue|print|quit|exit))(\s[^`\\]*)?$/;

/** SQL for a client, with the client's own commands, such as `\dt` and `.tables`, on lines of their own. */
function useStatements(script: Arg, dialect: Dialect, call: Call): void {
  const ownCommand = dialect === 'sqlite' ? /^\.[a-z].*/gm : /^[ \t]{0,40}\\.+/gm;
  for (const [found] of script.text.matchAll(ownCommand)) {
    const line = found.trim();
    call.shell.budget.spend(1);
    if (SHOWING_COMMAND.test(line)) continue;
    call.raise('write');
    const command = /^(?:\\!|\.shell|\.system)(.*)/.exec(line)?.[1];
    if (command) call.use(withText(script, command), 'script');
    else
      call.use(
        line
          .split(/[\s'"]+/)
          .slice(1)
          .map((text) => ({ text })),
        'mention',
      );
  }
  call.use({ ...script, text: script.text.replace(ownCommand, '').replace(/\\G\s*$/, '') }, dialect);
}

/** A client of a server. `inline` lists the flags that give it statements. */
export const sqlClient =
  (dialect: Dialect, inline: string) =>
  (call: Call): void => {
    const given = call.valuesOf(inline);
    const scripts = given.length > 0 || !call.input ? given : [call.input];
    for (const script of scripts) useStatements(script, dialect, call);
    for (const file of call.valuesOf('-f --file')) call.use({ ...file, contentOf: file }, dialect);
    if (scripts.length === 0 && !call.surely('-l --list -V')) call.raise('write');
    useServer(call);
  };

/** A client whose dialect the gate cannot parse, so only the verb that opens each statement is judged. */
export const otherSql =
  (inline: string, firstStatement = Infinity) =>
  (call: Call): void => {
    const given = [
      ...call.valuesOf(inline),
      ...call.operands.slice(firstStatement),
      ...(call.input ? [call.input] : []),
    ];
    if (given.some(({ text }) => /(^|;)\s{0,100}(drop|truncate|delete)\s/im.test(text))) call.raise('destructive');
    for (const { text } of given) checkStatement(text, call.shell);
    call.use(call.operands.slice(0, firstStatement), 'mention');
    useServer(call);
  };

/** A database on this machine is ordinary for a client. One elsewhere is an address. */
export function useServer(call: Call): void {
  const urls = [...call.operands, ...call.valuesOf('-d --dbname -u --uri')].filter(({ text }) => text.includes('://'));
  for (const server of [...call.valuesOf('-h --host'), ...urls]) {
    const isSocket = /^\/|:\/\/\//.test(server.text);
    const address = server.text.replace(/^(?:[\w+:]+:\/\/)?(?:[^/]*@)?/, '');
    if (isSocket || isLoopback(address) || isLoopbackUrl({ ...server, text: address })) continue;
    call.use(server, 'host');
    call.shell.findings.reach('send');
  }
}

export function sqlite(call: Call): void {
  const [file, ...given] = call.operands;
  const scripts = [...call.valuesOf('-cmd -c'), ...(given.length > 0 || !call.input ? given : [call.input])];
  if (file?.text !== ':memory:') call.use(file, 'read');
  if (scripts.length === 0) call.raise('write');
  for (const script of scripts) useStatements(script, 'sqlite', call);
}

const REDIS_READ =
  /^(ping|info|dbsize|get|mget|keys|scan|exists|type|p?ttl|strlen|h(get|getall|mget|keys|vals|len|scan)|l(range|len|index)|s(members|card|ismember|scan)|z(range|card|score|rank)|x(range|len))$/i;

export function redis(call: Call): void {
  useServer(call);
  const lines = call.operands.length > 0 ? [joined(call.operands).text] : (call.input?.text.trim().split('\n') ?? ['']);
  for (const line of call.surely('--scan') ? [] : lines) {
    const [verb = ''] = line.trim().split(' ', 1);
    if (/^config get (requirepass|masterauth)/i.test(line)) showsSecret(call.name, call.shell);
    const removesMany = /^(del|unlink)$/i.test(verb) && call.operands.some((arg) => arg.bulk);
    if (removesMany || /^(flushall|flushdb|shutdown)\b|^eval .{0,500}call\(.flush/i.test(line.trim()))
      call.raise('destructive');
    else if (!REDIS_READ.test(verb)) call.raise('write');
  }
}

export function mongo(call: Call): void {
  useServer(call);
  const scripts = [...call.valuesOf('--eval'), ...(call.input ? [call.input] : [])];
  if (scripts.some(({ text }) => /\.(drop\w*|remove)\(/.test(text))) call.raise('destructive');
  for (const { text } of scripts) checkCodeForWipes(text, call.shell);
}
