import { z } from 'zod';
import { count, seconds } from './common.js';

export const mcp = z
  .strictObject({
    hold: seconds.describe('Seconds that a call waits for a person before it answers "call again". Default 50.'),
    elicit: z.boolean().describe("On stdio, ask for approval in the client's own dialog. Default true."),
    sampling: z.boolean().describe("Lets servers use the client's model. Default false."),
    review: z
      .enum(['changes', 'all'])
      .describe('`all` also hides tools when they are first seen, until a person accepts them. Default `changes`.'),
    idleHours: z
      .number()
      .positive()
      .describe("Hours with no client connected until a principal's shared session is no longer tainted. Default 12."),
    startWait: seconds.describe('Seconds that a client waits for the slowest of several servers. Default 10.'),
    maxClients: count.describe('Clients that one principal may keep open over HTTP. Default 16.'),
  })
  .partial()
  .describe('The MCP gateway.');

export type McpSettings = z.infer<typeof mcp>;
