import { baseName, joined } from './arg.js';
import { asksForSecret, checkCodeForSecrets, showsSecret } from './secrets.js';
import type { Call } from './types.js';
import { subcommandWords } from './verbs.js';
import { checkCodeForWipes, checkStatement, saysWipe } from './wipes.js';

/** A subcommand or flag after which a framework takes code. */
const TAKES_CODE =
  /^(shell\w*|console|c|r|repl|tinker|runner|eval|rpc|php:eval|-[ec]|--(eval|execute|command)(=.*)?)$/s;

const TAKES_SQL = / (dbshell|dbconsole|db$|(db|sql)[ :-](shell|execute|query|cli|console))/;

/** What the words of a program say of it, where no table can list its subcommands. `program` may be a script's path. */
export function judgeByWords(call: Call, program = call.name.split(' ', 1)[0] ?? '', args = call.args): void {
  const { shell, input } = call;
  // `yes |` answers the question that a flag would skip.
  const answers = /^y(es)?\s*$/i.test(input?.text ?? '') ? [{ text: '--force' }] : [];
  if (saysWipe(program, [...args, ...answers])) call.raise('destructive');
  if (asksForSecret(baseName(program), args))
    showsSecret(joined([{ text: program }, ...subcommandWords(args).map((text) => ({ text }))]).text, shell);
  if (input?.unknown && TAKES_SQL.test([call.name, ...subcommandWords(args)].join(' '))) call.use(input, 'postgres');
  const takesCode = args.some(({ text }) => TAKES_CODE.test(text));
  for (const { text } of input ? [...args, input] : args) {
    const value = text.replace(/^--?[\w-]+=/, '');
    checkStatement(value, shell);
    if (!takesCode) continue;
    checkCodeForWipes(value, shell);
    checkCodeForSecrets(value, shell);
  }
}
