import { type Command, Option } from 'commander';
import type { PinChange } from '../../../approvals/pins/changes.js';
import { GateError } from '../../../base/errors.js';
import { visible, visibleLines } from '../../../base/visible.js';
import type { OpenGate } from '../../../gate/api.js';
import { styled, styledDiffLine } from '../../common/styled.js';
import type { ServerFlags } from '../../mcp/upstream/spec.js';
import { amountOf, POLICY_HELP, repeatable, STORE_HELP, type StoreFlags, storeCommand } from '../flags.js';
import { type GateFlags, openFromFlags, operator, withGate } from '../open.js';
import { print } from '../output.js';

interface GatewayFlags extends GateFlags, ServerFlags {
  readonly agent?: string;
  readonly role?: string[];
  readonly tenant?: string;
  readonly hold?: number;
  readonly elicit: boolean;
  readonly remote?: boolean;
}

const WHY: Record<PinChange['reason'], string> = {
  changed: 'has changed',
  new: 'is new',
  review: 'waits for its first review',
  suspicious: 'looks like a prompt injection',
};

const ANSWERED = { accept: 'Accepted', decline: 'Declined' };

export function addMcpCommands(program: Command): void {
  program
    .command('mcp')
    .description("guard MCP servers for a client on stdio: the one after --, and those of the policy's `servers`")
    .usage('[options] [-- SERVER...]')
    .argument('[server...]', "a server's command line, or its URL")
    .option('--policy <file>', POLICY_HELP)
    .option('--store <location>', STORE_HELP)
    .option('--agent <name>', "which of the policy's agents the client is")
    .option('--role <name>', "one of the user's roles; repeat it for more", repeatable)
    .option('--tenant <name>', "the user's tenant")
    .option('--hold <seconds>', 'how long a call waits for a person (default: 50)', amountOf('seconds'))
    .option('--no-elicit', "never ask for approval in the client's own dialog")
    .option('--name <name>', 'serve only the server after --; the policy and the log call its tools NAME__TOOL')
    .option('--remote', 'guard the server at $MCP_URL, for an address that holds a secret')
    .addOption(new Option('--type <type>', "a URL's transport").choices(['http', 'streamable-http', 'sse']))
    .option('--header <name>', 'send a URL this header, with the value of $MCP_HEADER_<NAME>', repeatable)
    .passThroughOptions()
    .addHelpText('after', '\nExample:\n  gatelatch mcp -- npx -y @modelcontextprotocol/server-filesystem ~/notes')
    .action(runGateway);

  const pins = storeCommand(program, 'pins', 'show the upstream tools that are hidden as new or changed').action(
    showChanges,
  );
  storeCommand(pins, 'list', 'show each waiting tool with its diff').action((flags: StoreFlags) =>
    showChanges({ ...pins.opts(), ...flags }),
  );
  storeCommand(pins, 'accept [id...]', 'pin the definitions that `pins` showed, so that the tools are offered')
    .option('--server <name>', 'all that wait for this server')
    .action((ids: string[], flags: StoreFlags) => answerChanges('accept', ids, { ...pins.opts(), ...flags }));
  storeCommand(pins, 'decline [id...]', 'keep the tools hidden, and stop listing these definitions')
    .option('--server <name>', 'all that wait for this server')
    .action((ids: string[], flags: StoreFlags) => answerChanges('decline', ids, { ...pins.opts(), ...flags }));

  program
    .command('sign-in')
    .description('sign in to a remote MCP server with OAuth, and keep its tokens for the gateway')
    .argument('<server>', "a name under the policy's `servers`, or a URL")
    .option('--policy <file>', POLICY_HELP)
    .action(signInTo);
}

async function runGateway(words: string[], flags: GatewayFlags): Promise<void> {
  const [gate, { launchAhead }, { commandLineUpstream, policyUpstreams, remoteCommandLine }] = await Promise.all([
    openFromFlags(flags),
    import('../../mcp/upstream/launch.js'),
    import('../../mcp/upstream/spec.js'),
  ]);
  try {
    const server = flags.remote ? remoteCommandLine(words) : words;
    const specs = [
      ...(flags.name ? [] : policyUpstreams(gate.policy)),
      ...(server.length > 0 ? [commandLineUpstream(server, gate.policy, flags)] : []),
    ];
    if (specs.length === 0 && (flags.name || !Object.values(gate.definitions()).some(({ run }) => run))) {
      throw new GateError(
        'invalid_input',
        'there is nothing to serve: name a server after `--`, or give a `--policy` with `servers` or tools',
      );
    }
    const settings = { ...(flags.hold !== undefined && { hold: flags.hold }), ...(!flags.elicit && { elicit: false }) };
    const caller = { principal: operator(flags), agent: flags.agent };
    const endUnused = launchAhead(specs.map((spec) => spec.settings));
    await import('../../mcp/stdio.js')
      .then(({ serveOnStdio }) => serveOnStdio({ gate, specs, settings, caller }))
      .finally(endUnused);
  } finally {
    await gate.close();
  }
}

async function allWaiting({ pins }: OpenGate, tenant: string | undefined): Promise<PinChange[]> {
  const changes: PinChange[] = [];
  for (;;) {
    const page = await pins.list({ tenant, after: changes.at(-1)?.cursor });
    if (page.length === 0) return changes;
    changes.push(...page);
  }
}

function showChanges(flags: StoreFlags): Promise<void> {
  return withGate(flags, async (gate) => {
    const changes = await allWaiting(gate, flags.tenant);
    print(flags, changes, () => changes.map(describeChange).join('\n\n') || 'No tool is waiting.');
  });
}

function describeChange({ id, server, tool, reason, findings, diff }: PinChange): string {
  const lines = visibleLines(diff.trimEnd()).split('\n');
  return [
    `${styled('bold', id)}  ${visible(tool)} of ${visible(server)} ${WHY[reason]}`,
    ...findings.map(({ code }) => styled('red', `  The scanner found: ${code}`)),
    ...lines.map((line) => `  | ${styledDiffLine(line)}`),
    `  To offer it: gatelatch pins accept ${id}`,
  ].join('\n');
}

function answerChanges(
  answer: keyof typeof ANSWERED,
  ids: string[],
  flags: StoreFlags & { readonly server?: string },
): Promise<void> {
  if (ids.length === 0 && !flags.server)
    throw new GateError('invalid_input', 'give the ids that `gatelatch pins` shows, or --server');
  return withGate(flags, async (gate) => {
    const ofServer = flags.server
      ? (await allWaiting(gate, flags.tenant)).filter(({ server }) => server === flags.server)
      : [];
    if (flags.server && ofServer.length === 0)
      throw new GateError('not_found', `no tool of the server \`${flags.server}\` is waiting`);
    const answered: Awaited<ReturnType<typeof gate.pins.accept>>[] = [];
    for (const id of new Set([...ids, ...ofServer.map((change) => change.id)])) {
      answered.push(await gate.pins[answer](id, { by: operator(flags) }));
    }
    const lines = answered.map(({ tool, server }) => visible(`${ANSWERED[answer]} ${tool} of ${server}.`));
    print(flags, answered, () => lines.join('\n'));
  });
}

function signInTo(server: string, flags: GateFlags): Promise<void> {
  return withGate({ ...flags, store: ':memory:' }, async ({ policy, home }) => {
    const settings = /^https?:\/\//.test(server) ? { url: server } : policy.document.servers?.[server];
    if (!settings?.url)
      throw new GateError(
        'invalid_input',
        `\`${server}\` is neither a URL nor a server with a \`url\` in the --policy`,
      );
    const { signIn } = await import('../../mcp/upstream/sign-in.js');
    await signIn(settings, home, (address) => console.log(`Open this address in your browser:\n\n${address.href}\n`));
    console.log('Signed in. Running gateways pick it up within 30 seconds.');
  });
}
