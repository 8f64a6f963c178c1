import { isLoopbackUrl } from '../addresses.js';
import { type Arg, baseName, COMPUTED, HERE, HOLE, joined, withText } from '../arg.js';
import type { Call } from '../types.js';
import { checkRequest, graphqlOperation } from '../wipes.js';

const READING_METHOD = /^(GET|HEAD|OPTIONS)$/i;

/** Whether a client talks to this machine alone. A computed word that the shell splits could add another URL. */
function isLoopbackOnly({ name, args, operands, valuesOf }: Call): boolean {
  const urls = /^(curl|wget)$/.test(name) ? [...operands, ...valuesOf('--url')] : httpieParts(operands).urls;
  return urls.length > 0 && urls.every(isLoopbackUrl) && !args.some((arg) => arg.bulk && !isLoopbackUrl(arg));
}

/** A request whose body or headers are given in `parts`. `file` finds the name of a file whose content one stands for. */
function send(call: Call, parts: readonly Arg[], file?: RegExp): void {
  const leaves = parts.length > 0 && !isLoopbackOnly(call);
  for (const part of parts) {
    const name = file?.exec(part.text)?.[1];
    const fromInput = name === '-' && (!call.input || call.input.unknown !== undefined);
    if (name) call.use(withText(part, name), 'pack');
    const opaque = part.unknown !== undefined || fromInput || (name !== undefined && name !== '-');
    call.shell.findings.reach('send', { opaque: opaque && leaves });
  }
}

function useMethod(method: Arg | undefined, call: Call): void {
  if (!method || READING_METHOD.test(method.text)) return;
  call.shell.findings.reach('send');
  if (/^DELETE$/i.test(method.text)) call.raise('destructive');
}

const savedName = (url: Arg): Arg => withText(url, baseName(url.text.split(/[?#]/, 1)[0] ?? ''));

export function curl(call: Call): void {
  const { findings } = call.shell;
  const urls = [...call.operands, ...call.valuesOf('--url')];
  for (const url of urls) {
    const file = /^file:(?:\/\/[^/]*)?(.*)/is.exec(url.text)?.[1];
    call.use(file === undefined ? url : withText(url, file), file === undefined ? 'url' : 'read');
  }
  const methods = call.valuesOf('-X --request');
  const bodies = call.valuesOf('-d --data --data-ascii --data-binary --json --data-raw --data-urlencode -F --form');
  const given = bodies.map((body) => (body.text === '@-' && call.input) || body);
  const sends = methods.some(({ text }) => !READING_METHOD.test(text)) || (bodies.length > 0 && !call.has('-G --get'));
  checkRequest(urls, [...given, ...call.valuesOf('-H --header')], sends, call.shell);
  const isQuery = (body: Arg): boolean => !body.unknown && graphqlOperation(body.text) === 'query';
  const onlyQueries = bodies.length > 0 && bodies.every(isQuery) && urls.every(({ text }) => /graphql\/?$/i.test(text));
  const sent = (flags: string): Arg[] => (onlyQueries ? [] : call.valuesOf(flags));
  for (const method of methods) if (!onlyQueries || method.text !== 'POST') useMethod(method, call);
  send(call, sent('-d --data --data-ascii --data-binary --json'), /^@(.+)/);
  send(call, call.valuesOf('--data-urlencode --url-query --variable'), /^[^=@]*@(.+)/);
  send(call, call.valuesOf('-F --form'), /^[^=]*=[@<]([^;]+)/);
  send(call, [...sent('--data-raw'), ...call.valuesOf('--form-string')]);
  send(call, call.valuesOf('-T --upload-file'), /(.+)/);
  const headers = call.valuesOf('-H --header -u --user -b --cookie -A --user-agent -e --referer --oauth2-bearer');
  send(
    call,
    headers.filter((header) => header.unknown || header.text.startsWith('@')),
    /^@(.+)/,
  );
  // These decide where the request goes, whatever its URL says.
  if (call.valuesOf('-K --config --resolve --connect-to').length > 0) findings.reach('send', { opaque: true });
  for (const { text } of call.valuesOf('--resolve --connect-to'))
    call.use({ text: text.split(':').slice(2).join(':') }, 'host');
  call.shell.scope.inSubshell(() => {
    call.use(call.valuesOf('--output-dir'), 'folder');
    call.use(
      call.valuesOf('-o --output').filter(({ text }) => text !== '-'),
      'write',
    );
    if (call.surely('-O --remote-name --remote-name-all')) call.use(urls.map(savedName), 'write');
  });
}

export function wget(call: Call): void {
  call.use(call.operands, 'url');
  useMethod(call.valuesOf('--method')[0], call);
  const bodies = call.valuesOf('--post-data --body-data');
  checkRequest(call.operands, bodies, call.has('--post-data --method'), call.shell);
  send(call, bodies);
  send(call, call.valuesOf('--post-file --body-file -i --input-file'), /(.+)/);
  send(
    call,
    call.valuesOf('--header -U --user-agent').filter((header) => header.unknown),
  );
  const [document] = call.valuesOf('-O --output-document');
  const [folder = HERE] = call.valuesOf('-P --directory-prefix');
  if (document) call.use(document.text === '-' ? [] : document, 'write');
  else if (!call.has('--spider'))
    call.use(
      call.operands.map((url) => joined([folder, savedName(url)], '/')),
      'into',
    );
}

/** `http [METHOD] URL [item…]` */
function httpieParts(operands: readonly Arg[]) {
  const hasMethod = operands.length > 1 && /^[A-Za-z]+$/.test(operands[0]?.text ?? '');
  const [url, ...items] = operands.slice(hasMethod ? 1 : 0);
  const urls = url ? [{ ...url, text: url.text.replace(/^:(?=\/|$)/, 'localhost').replace(/^:/, 'localhost:') }] : [];
  return { method: hasMethod ? operands[0] : undefined, urls, items };
}

export function httpie(call: Call): void {
  const { method, urls, items } = httpieParts(call.operands);
  useMethod(method, call);
  call.use(urls, 'url');
  checkRequest(
    urls,
    call.input ? [...items, call.input] : items,
    method ? !READING_METHOD.test(method.text) : items.length > 0,
    call.shell,
  );
  send(call, [...items, ...(call.input ? [call.input] : [])], /^[\w.-]*:?=?@(.+)/);
}

/** `grpcurl HOST:PORT METHOD` */
export function grpcurl(call: Call): void {
  const [server, method] = call.operands;
  call.use(server, 'host');
  checkRequest(method ? [method] : [], [], true, call.shell);
  call.shell.findings.reach('send', { opaque: [...call.args, call.input].some((arg) => arg?.unknown) });
}

/** Whatever is piped into it goes to the other side. */
export function sendsInput({ input, shell }: Call): void {
  shell.findings.reach('send', { opaque: input?.unknown !== undefined && input.contentOf?.text !== '/dev/null' });
}

/** `nc HOST PORT` */
export function netcat(call: Call): void {
  const [host, port] = call.operands;
  call.use(
    host && port && /^\d+$/.test(port.text) && !host.text.includes(':') ? joined([host, port], ':') : host,
    'host',
  );
  sendsInput(call);
}

export function ssh(call: Call): void {
  const [host, ...command] = call.operands;
  call.use(host, 'host');
  sendsInput(call);
  for (const option of call.valuesOf('-o')) {
    const [, local] = /^(?:Proxy|Local|KnownHosts)Command[= ](.*)/is.exec(option.text) ?? [];
    if (local) call.use(withText(option, local), 'script');
  }
  if (command.some((word) => word.unknown)) call.shell.findings.reach('send', { opaque: true });
  if (command.length > 0) call.shell.elsewhere(() => call.shell.script(joined(command), call.input));
  else if (call.input && !call.input.contentOf) call.shell.elsewhere(() => call.shell.script(call.input ?? COMPUTED));
}

export function socat(call: Call): void {
  sendsInput(call);
  for (const address of call.operands) {
    const [, type = '', rest = ''] = /^([\w-]+):([^,]*)/.exec(address.text) ?? [];
    if (/^(exec|system)$/i.test(type)) call.use(withText(address, rest), 'script');
    else if (/^(file|open|gopen|create)$/i.test(type)) call.use(withText(address, rest), 'write');
    else if (/^(tcp|udp|ssl|openssl)[46]?(-connect)?$/i.test(type)) call.use(withText(address, rest), 'host');
  }
}

/** A name that is looked up goes to whoever runs its zone. */
export function lookUp({ operands, shell }: Call): void {
  for (const { text } of operands) {
    shell.findings.reach('fetch', { opaque: text.includes(HOLE) });
    if (text.includes('.') && !text.includes(HOLE) && !text.startsWith('+'))
      shell.findings.address(text.replace(/^@/, ''));
  }
}

/** `gh api` and `glab api`. A field makes the request a POST, which for a GraphQL query still only reads. */
export function forgeApi(call: Call): void {
  const method = call.valuesOf('-X --method').at(-1);
  const fields = call.valuesOf('-f --raw-field -F --field');
  const queries = fields.filter(({ text }) => text.startsWith('query='));
  const isQuery = (field: Arg): boolean => !field.unknown && graphqlOperation(field.text) === 'query';
  const reads =
    call.operands[0]?.text === 'graphql' && queries.length > 0 && queries.every(isQuery) && !call.has('--input');
  if (!reads) useMethod(method ?? (fields.length > 0 || call.has('--input') ? { text: 'POST' } : undefined), call);
  checkRequest([], queries, false, call.shell);
  for (const field of call.valuesOf('-F --field')) call.use({ text: field.text.split('=@')[1] ?? '' }, 'pack');
}
