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
    .describe('The last day (UTC) or moment of the grant. Default: no end.'),
});

export const policySchema = z
  .strictObject({
    $schema: z.string().describe('For editors; the gate ignores it.'),
    mode: z
      .enum(['enforce', 'observe'])
      .describe('`observe` logs calls that would need approval or hit a limit, and runs them. Default `enforce`.'),
    include: z.array(z.string()).describe("Files that hold more `tools`. The policy's own labels override theirs."),
    groups: names.describe(
      'Tool groups to enable besides `core`. If no `groups` are named anywhere, every MCP server is enabled.',
    ),
    workspace: z.union([z.string(), z.array(z.string())]).describe('The folder or folders that paths are confined to.'),
    agents: z.record(name, agent).describe('Tools and limits for each agent. Once set, every session must name one.'),
    tenants,
    shareBetweenTenants,
    tools: z.record(name, toolLabels).describe('Labels by tool name. A name with `*` labels all that it matches.'),
    rules: z.array(rule).describe('Conditions that raise the risk of a call or require particular approvers.'),
    totals: z
      .array(total)
      .describe('Rules that apply once a running sum is over a limit. Each tenant has its own sums.'),
    grants: z.array(grant).describe('Calls that are approved in advance, unless a rule or a check flags them.'),
    limits: limits.describe('Rates and budgets. 0 means the default, never "no limit".'),
    approvals,
    halts: z
      .strictObject({
        resumeRole: oneOrMoreNames.describe('Roles needed to lift a halt. Default: any approver may.'),
      })
      .partial(),
    sessions: z
      .strictObject({
        idleDays: z.number().nonnegative().describe('Days until an unused session is deleted. Default 30.'),
      })
      .partial(),
    topK: count.describe("List only this many tools, those most relevant to the turn's text. Default: all."),
    scan: z
      .enum(['none', 'observe', 'ask', 'block'])
      .describe('What happens when a result looks like a prompt injection. Default `observe`.'),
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
