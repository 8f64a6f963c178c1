import { useSource } from './addresses.js';
import type { Arg } from './arg.js';
import type { Shell } from './types.js';
import { isDestroyingTask } from './verbs.js';

/** Variables whose value is a command that some program runs. */
const COMMANDS =
  /^(\w*PAGER|\w*EDITOR|VISUAL|BROWSER|PROMPT_COMMAND|\w*_ASKPASS|GIT_(SSH|SSH_COMMAND|EXTERNAL_DIFF|PROXY_COMMAND)|RSYNC_RSH)$/;

/** Variables that steer the shell, or are usually exported already, so that a bare assignment changes what runs. */
const STEERING =
  /^(PATH|path|CDPATH|HOME|ENV|SHELL|SHELLOPTS|PS[0-4]|TMPDIR|EXECIGNORE|POSIXLY_CORRECT|MANOPT|KUBECONFIG|(BASH|LD_|DYLD_|GIT_|LESS|XDG_|PYTHON|NODE_|PERL|RUBY|AWK|GCONV_|RIPGREP_|DOCKER_|GATELATCH_)\w*|\w*_OPTIONS)$/;

/** Variables that a read may be given. Names in lower case and single letters belong to scripts, by convention. */
const HARMLESS =
  /^(LANG|LANGUAGE|LC_\w+|TZ|TERM|COLUMNS|LINES|IFS|CI|DEBUG|(NO|FORCE)_COLOR|CLICOLOR(_FORCE)?|(LS|GREP|JQ)_COLORS?|TIME_STYLE|TIMEFORMAT|BLOCK_?SIZE|QUOTING_STYLE|GIT_(OPTIONAL_LOCKS|TERMINAL_PROMPT)|(?!path$)[a-z][a-z\d_]*|[A-Z])$/;

/** `RESET_DB=1` says what a flag would. */
const switchesOnLoss = (name: string, { text }: Arg): boolean =>
  /^(1|true|yes|on)$/i.test(text) &&
  !/(^|_)(no|skip|keep|disable|prevent)_/i.test(name) &&
  (isDestroyingTask(name) || /^(RESET|DROP|TRUNCATE)$/.test(name));

export function assign(name: string, values: readonly Arg[], exported: boolean, shell: Shell): void {
  const [value] = values;
  if (value && COMMANDS.test(name)) {
    if (!/^(cat|less|more|true|:|)$/.test(value.text)) shell.findings.raise('write', `setting ${name}`);
    if (!value.unknown) shell.scope.inSubshell(() => shell.script(value));
  } else if (!HARMLESS.test(name) && (exported || STEERING.test(name))) {
    shell.findings.raise('write', `setting ${name}`);
  }
  if (value && /^(https?|all|ftp)_proxy$|_(index_url|registry)$|^(GOPROXY|DOCKER_HOST)$/i.test(name)) {
    useSource(value, shell);
  }
  if (value && exported && switchesOnLoss(name, value)) shell.findings.raise('destructive', `setting ${name}`);
  shell.scope.set(name, values);
}
