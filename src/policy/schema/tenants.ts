import { z } from 'zod';
import { name, names } from './common.js';
import { dbBinding } from './db.js';

const tenant = z
  .strictObject({
    workspace: z.union([z.string(), z.array(z.string())]).describe("Takes the place of the gate's `workspace`."),
    db: dbBinding.describe('The same keys as `db`, but only `database`, `role` and `settings`.'),
    tools: names.describe('The only tools that its sessions get. `*` is a wildcard. Default: all.'),
  })
  .partial();

export const tenants = z.record(name, tenant).describe("Each tenant's own settings. A tenant need not be listed.");

export const shareBetweenTenants = z
  .array(z.enum(['workspace', 'db']))
  .describe('Which of `workspace` and `db` every tenant may use. Default: each belongs to one tenant.');
