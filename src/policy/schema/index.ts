import { z } from 'zod';
import { actions } from './actions.js';
import { approvals } from './approvals.js';
import { audit } from './audit.js';
import { count, name, names, oneOrMoreNames } from './common.js';
import { db } from './db.js';
import { files } from './files.js';
import { limits } from './limits.js';
import { mcp } from './mcp.js';
import { net } from './net.js';
import { notify } from './notify.js';
import { paths } from './paths.js';
import { proxy } from './proxy.js';
import { rule, total } from './rules.js';
import { screen } from './screen.js';
import { server } from './server.js';
import { servers } from './servers.js';
import { shell } from './shell.js';
import { sql } from './sql.js';
import { sys } from './sys.js';
import { shareBetweenTenants, tenants } from './tenants.js';
import { toolLabels } from './tool.js';
import { undo } from './undo.js';
import { urls } from './urls.js';

const agent = z
  .strictObject({
    groups: names.describe('Groups enabled for this agent, besides those of the whole gate.'),
    tools: names.describe('Narrows the enabled groups to these tools. `*` is a wildcard. Empty means all.'),
    limits: limits.describe('The same keys as `limits`, for this agent.'),
    vouch: z.boolean().describe('The same as `proxy.vouch`, for this agent.'),
  })
  .partial();

const grant = z.strictObject({
  agent: name.optional().describe('Default: every agent.'),
  tools: names.min(1).describe('`*` is a wildcard.'),
  args: z
    .record(name, z.union([z.string(), z.array(z.string())]))
    .optional()
    .describe('Patterns by argument name or dot path. Every value there must match one. `*` is a wildcard.'),
  until: z
    .union([
      z.iso.date('expected a date such as `2027-01-31` or `2027-01-31T09:00:00Z`'),
      z.iso.datetime({ offset: true }),
    ])
    .optional()
    .describe('The last day (UTC) or moment.'),
});

export const policySchema = z
  .strictObject({
    $schema: z.string().describe('For editors; the gate ignores it.'),
    mode: z
      .enum(['enforce', 'observe'])
      .describe('`observe` records what would ask or hit a limit, and runs it. Default `enforce`.'),
    include: z.array(z.string()).describe("Files that hold more `tools`. The policy's own labels are laid over them."),
    groups: names.describe(
      'Enabled besides `core`. Where no `groups` are named at all, those of `servers` are enabled.',
    ),
    workspace: z.union([z.string(), z.array(z.string())]).describe('The folder or folders that paths are confined to.'),
    agents: z.record(name, agent).describe('Once set, a session must name one of them.'),
    tenants,
    shareBetweenTenants,
    tools: z.record(name, toolLabels).describe('Labels by tool name. A name with `*` labels all that it matches.'),
    rules: z.array(rule).describe('Each may raise the risk or add an approver role.'),
    totals: z
      .array(total)
      .describe('Like a rule, once the sum with this call is over the figure. Kept for each tenant.'),
    grants: z.array(grant).describe('Calls that run without asking, unless a rule or a check raised them.'),
    limits: limits.describe('0 or absent means the default, never "no limit".'),
    approvals,
    halts: z
      .strictObject({
        resumeRole: oneOrMoreNames.describe('Roles needed to lift a halt. Default: any approver may.'),
      })
      .partial(),
    sessions: z
      .strictObject({
        idleDays: z.number().nonnegative().describe('Days until an unused session is cleared. Default 30.'),
      })
      .partial(),
    topK: count.describe("List only this many tools, those most relevant to the turn's text. Default: all."),
    scan: z.enum(['none', 'observe', 'ask', 'block']).describe('What a suspected injection does. Default `observe`.'),
    screen,
    paths,
    urls,
    shell,
    sql,
    files,
    net,
    db,
    sys,
    undo,
    actions,
    notify,
    audit,
    server,
    servers,
    mcp,
    proxy,
  })
  .partial();

export type PolicyDocument = z.infer<typeof policySchema>;
export type RuleSettings = z.infer<typeof rule>;
export type GrantSettings = z.infer<typeof grant>;
