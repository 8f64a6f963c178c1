import { z } from 'zod';
import { approvals } from './approvals.js';
import { effect, expression, jsonSchema, name, oneOrMoreNames, quorum, risk, seconds } from './common.js';
import { httpAction } from './http-action.js';

/** In any other notation a path would match nothing, which would silently turn its guard off. */
const dotPaths = z.array(
  name.refine(
    (path) => !/^\$\.|\[[*\d]*\]|[^.]\*|\*[^.]/.test(path),
    'expected a dot path such as `items.*.id`, where `*` is one whole key or index',
  ),
);

const argumentLabels = z
  .strictObject({
    kind: z
      .enum(['text', 'path', 'url', 'shell', 'sql'])
      .describe('What the value means. `text` is free text, never a target.'),
    dialect: z.enum(['postgres', 'sqlite', 'mysql']).describe('For `kind: sql`. Default `postgres`.'),
    access: z
      .enum(['read', 'write', 'delete'])
      .describe("For `kind: path`: what the tool does there. Default: by the tool's effect."),
    trusted: z.array(z.string()).describe('Values that the origin check always trusts. `*` is a wildcard.'),
    log: z.literal('digest').describe('The log, notifications and closed requests get only a digest of the value.'),
    sources: z
      .array(
        name.regex(
          /^[^\s.*[\]]+(?:\.(?:\*|[\p{L}_$@][\p{L}\d_$-]{0,39}))*$/u,
          'expected TOOL.PATH such as `list_channels.*.name`, with `*` for a position in a list or a key that is no plain word',
        ),
      )
      .describe('Result fields, as `TOOL.PATH`, whose values are trusted for this argument.'),
    from: z
      .enum(['principal.subject', 'principal.tenant', 'principal.roles', 'agent', 'session'])
      .describe('Hides the argument from the model, and fills it in with this.'),
  })
  .partial();

const fact = z.strictObject({
  tool: name.describe('A tool with `effect: read` that the gate can run. The agent need not see it.'),
  args: z
    .record(name, z.union([expression, z.number(), z.boolean()]))
    .optional()
    .describe('Its arguments. Each text is CEL, as in a rule.'),
});

export const toolLabels = z
  .strictObject({
    description: z.string().describe('What the model is told about the tool.'),
    group: name.describe('The group that enables the tool. Default `core`, which is always on.'),
    effect: effect.describe('Default `write`, unless a `shell` or `sql` argument gives it call by call.'),
    risk: z
      .union([risk, z.strictObject({ read: risk, write: risk, destructive: risk }).partial()])
      .describe('One level, or a map by effect. Default `low` for reads and `high` for the rest.'),
    role: oneOrMoreNames.describe('Roles that the caller needs, all of them, to see and call the tool.'),
    approver: oneOrMoreNames.describe('Roles that the approvers must hold between them.'),
    quorum: quorum.describe('How many different people must approve a call that needs approval. Default 1.'),
    approvals: approvals.describe('The same keys as `approvals`, for this tool.'),
    otherApprover: z.boolean().describe('The approver must be someone other than the requester.'),
    allowGrants: z
      .boolean()
      .describe('Lets a grant cover calls that need an `approver`, `otherApprover` or a `quorum`.'),
    facts: z
      .record(z.string().regex(/^[A-Za-z_]\w*$/, 'expected a name of letters, digits and `_`'), fact)
      .describe('Read tools that the gate calls before it asks and again before it runs, for rules and the approver.'),
    remember: z.boolean().describe('Ask once per session, and keep the answer.'),
    external: z.boolean().describe('The call reaches a third party, so the origin check covers it at any risk.'),
    output: z.enum(['trusted', 'untrusted']).describe('Untrusted results taint the session. Default `untrusted`.'),
    trustedFields: dotPaths.describe(
      'Dot paths to result values that are trusted for every argument. `*` is any one key or index.',
    ),
    sensitiveFields: dotPaths.describe('Dot paths to result values that need approval to be sent out.'),
    timeout: seconds.describe('Seconds that one run may take. Default 120.'),
    log: z.literal('digest').describe('The log, notifications and closed requests get only digests of the arguments.'),
    logResult: z
      .boolean()
      .describe('The log keeps the screened result, redacted and cut like arguments. Default false.'),
    args: z.record(name, argumentLabels).describe('Labels by argument name or dot path.'),
    input: jsonSchema.describe('JSON Schema of the arguments.'),
    result: jsonSchema.describe('JSON Schema of what may reach the model.'),
    http: httpAction,
  })
  .partial();

export type ToolLabels = z.infer<typeof toolLabels>;
export type ArgumentLabels = z.infer<typeof argumentLabels>;
