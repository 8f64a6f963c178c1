import type { Command } from 'commander';
import { moment, policyCommand, positiveNumber, repeatable, STORE_HELP } from '../flags.js';
import type { ImportFlags } from '../import-openapi.js';
import { safeJson } from '../output.js';
import type { LintFlags } from '../policy-lint.js';
import type { TestFlags } from '../policy-test.js';
import type { ReplayFlags } from '../replay.js';
import type { SuggestFlags } from '../suggest.js';

export function addPolicyCommands(program: Command): void {
  const policy = program.command('policy').description('review, test and try out a policy');

  policyCommand(
    policy,
    'lint [file]',
    'review the tools of a policy (default: gatelatch.yaml); exits with 1 on a warning',
  )
    .option('--strict', 'also exit with 1 on a note')
    .action(async (file: string | undefined, flags: LintFlags) =>
      (await import('../policy-lint.js')).lint(file, flags),
    );

  policyCommand(policy, 'test <file>', 'run a file of expected decisions; exits with 1 if one fails')
    .option('--policy <file>', "the policy (default: the file's `policy`, else gatelatch.yaml)")
    .action(async (file: string, flags: TestFlags) => (await import('../policy-test.js')).test(file, flags));

  policyCommand(
    policy,
    'replay <new-policy>',
    'decide recorded calls again under a new policy; exits with 3 if any would change',
  )
    .option('--store <location>', STORE_HELP)
    .option('--tenant <name>', 'only this tenant')
    .option('--session <id>', 'only this session')
    .option('--tool <name>', 'only this tool')
    .option('--since <date>', 'only calls from then on', moment)
    .option('--limit <count>', 'at most this many calls, the newest first (default: all)', positiveNumber)
    .action(async (file: string, flags: ReplayFlags) => (await import('../replay.js')).replay(file, flags));

  policy
    .command('suggest')
    .description("propose labels from the tools' definitions, and trust from what people approved")
    .option('--policy <file>', 'the policy to extend or make (default: $GATELATCH_POLICY, else gatelatch.yaml)')
    .option('--store <location>', STORE_HELP)
    .option('--tools <module>', 'a JavaScript module that exports the `tools` defined in code')
    .option('--tenant <name>', "only this tenant's answers")
    .option('--accept <id>', 'write this suggestion into the policy; repeat it for several', repeatable)
    .option('--yes', 'write all that carry no warning')
    .option('--json', 'print JSON')
    .action(async (flags: SuggestFlags) => (await import('../suggest.js')).suggest(flags));

  policy
    .command('import <openapi>')
    .description('turn the operations of an OpenAPI 3 description into HTTP actions, for the policy to include')
    .option(
      '--operation <name>',
      'an operationId, "GET /path" or tag:NAME; * is a wildcard; repeat it (default: all)',
      repeatable,
    )
    .option('--url <address>', "the API's base URL (default: the description's first server)")
    .option('--token-env <name>', "the environment variable that will hold the API's credential", 'API_TOKEN')
    .option('--out <file>', 'write to this file (default: print)')
    .option('--force', 'replace that file if it exists')
    .action(async (file: string, flags: ImportFlags) =>
      (await import('../import-openapi.js')).importOpenApi(file, flags),
    );

  policy
    .command('schema')
    .description("print the policy's JSON Schema, for editors")
    .action(async () => console.log(safeJson((await import('../../../policy/json-schema.js')).policyJsonSchema(), 2)));
}
