import { type Arg, withText } from '../arg.js';
import { showsSecret } from '../secrets.js';
import type { Call } from '../types.js';
import { judgeByWords } from '../unlisted.js';
import { isNaming, isRemoving, MAX_VERB_POSITION } from '../verbs.js';
import { otherSql } from './databases.js';

/** These verbs are harmless in build tools, but destroy data in a cloud. */
const TIDYING = /(^|[-:])prune([-:_]|$)|^(down|cleanup|close-account|release-address)$/;
const SHOWING =
  /^(list|ls|describe|get|show|status|logs?|info|view|whoami|version|help|head|search|wait|cat|du|read|scan|filter|lookup|batch-get|inspect|tail|history|diff|validate|preview|what-if)([-:]|$)/;
/** What follows one of these is the name of what it changes, even if it is called `search` or `status`. */
const CHANGING = /^(deploy|start|stop|restart|scale|invoke|execute|publish|send|apply|sync|submit|cp|mv)([-:]|$)/;
/** These work out what a deployment would do, or run it on this machine. */
const PREVIEWING = /^(plan|synth|print|build|bicep|serve|offline|local|emulators:(start|exec))$/;
/** Other clients change something with these verbs. */
const HARMLESS = /^(supabase (init|start|gen|migration new)|(netlify|vercel|wrangler) dev|aws dynamodb query)( |$)/;
/** Alone, these list what they name. */
const LISTING = /^(ps|releases|apps|addons|domains|regions|deployments)$/;

/** Cloud command lines have thousands of subcommands, named by the same few verbs. */
export function cloudCommand(call: Call): void {
  const words = call.operands
    .slice(0, MAX_VERB_POSITION)
    .map(({ text }) => (/^[a-z\d:_-]{1,80}$/.test(text) ? text : ''));
  const destroys = (word: string): boolean => isRemoving(word) || TIDYING.test(word);
  // `logs` and `search` are also the names of services.
  const verb =
    words.find((word) => isNaming(word) || destroys(word)) ??
    words.find((word) => SHOWING.test(word) || CHANGING.test(word)) ??
    '';
  const isDryRun = call.surely('--dry-run --dryrun --dry_run');
  const [first = ''] = words;
  const isHarmless = PREVIEWING.test(first) || HARMLESS.test([call.name, ...words].join(' '));
  const previews = (isHarmless && !destroys(verb)) || (words.length === 1 && LISTING.test(first));
  const onlyShows = isDryRun || previews || (SHOWING.test(verb) && !destroys(verb));
  call.shell.findings.reach(onlyShows ? 'fetch' : 'send');
  judgeByWords(call);
  if (destroys(verb)) call.raise('destructive');

  const copying = words.findIndex((word) => /^(cp|mv|sync|rsync|copy|copyto|move)$/.test(word));
  const places = copying < 0 ? [] : call.operands.slice(copying + 1);
  for (const [index, place] of places.entries()) {
    if (!/^[\w-]+:/.test(place.text)) call.use(place, index === 0 ? 'pack' : 'into');
    else if (!isDryRun) call.shell.findings.address(place.text);
  }
  if (call.name === 'rclone' && words[copying] === 'sync') call.raise('destructive');
  for (const arg of call.args) call.use(attachedFile(arg), 'pack');
  for (const command of call.valuesOf('--command')) call.shell.elsewhere(() => call.shell.script(command));
  if (first === 'emulators:exec') call.use(call.operands.slice(1), 'script');
  if (call.name === 'bq' && words[0] === 'query') otherSql('', 1)(call);
}

/** `kubectl get secret` lists names. With an output format it prints the values. */
export function clusterQuery({ name, operands, valuesOf, has, shell }: Call): void {
  const showsData =
    has('--template') || valuesOf('-o --output').some(({ text }) => !/^(name|wide)$|metadata\.name\}?$/.test(text));
  if (showsData && /(^|,)secrets?(\/|,|$)/.test(operands[0]?.text ?? '')) showsSecret(name, shell);
}

function attachedFile(arg: Arg): Arg | undefined {
  const name = /(?:^|=)fileb?:\/\/(.+)/.exec(arg.text)?.[1];
  return name === undefined ? undefined : withText(arg, name);
}

/** `ansible HOSTS -a COMMAND`, with the default module or one that takes a command. */
export function ansible({ valuesOf, shell }: Call): void {
  if (!/(^|\.)(shell|command|raw)$/.test(valuesOf('-m --module-name')[0]?.text ?? 'command')) return;
  for (const command of valuesOf('-a --args')) shell.elsewhere(() => shell.script(command));
}
