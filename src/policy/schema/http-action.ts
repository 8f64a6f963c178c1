import { z } from 'zod';
import { count, name, oneOrMoreNames, seconds } from './common.js';

const states = z.array(z.union([z.string(), z.number(), z.boolean()])).min(1);

const lookUp = z.strictObject({
  url: z.string().describe("Like the action's `url`. It must hold `{$actionId}`."),
  method: z.enum(['GET', 'POST']).optional().describe('Default `GET`. No body is sent.'),
  field: name.describe("Dot path to the action's state in the reply."),
  done: states.describe('States that mean the write took effect.'),
  notDone: states.optional().describe('States that mean it did not, and never will. Default: none.'),
  echo: name.optional().describe("Dot path at which the reply repeats the action id. Default: the action's `echo`."),
  scope: oneOrMoreNames.optional().describe("The token's `scope`. Default: the action's."),
});

export const httpAction = z
  .strictObject({
    method: z
      .enum(['GET', 'POST', 'PUT', 'PATCH', 'DELETE'])
      .optional()
      .describe('Default `GET` for `effect: read`, else `POST`.'),
    url: z
      .string()
      .describe('`{argument}`, `{$actionId}`, `{$tenant}` and `{$subject}` may stand in the path and in query values.'),
    headers: z.record(name, z.string()).optional().describe('Fixed headers. Default: none.'),
    body: z
      .union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())])
      .optional()
      .describe('JSON in which a string `{argument}` stands for its value. Default: the arguments not in the URL.'),
    audience: name.optional().describe("The token's `aud`. Default: the URL's origin."),
    scope: oneOrMoreNames.optional().describe("The token's `scope`. Default: the tool's name."),
    token: z
      .union([z.string().min(1), z.literal(false)])
      .optional()
      .describe('A static bearer token, or `false` for none. Default: one minted for each call.'),
    timeout: seconds.optional().describe('Seconds for the whole call, retries included. Default 30.'),
    retries: count.max(5).optional().describe('Further attempts at a read. Default 2. A write is never retried.'),
    maxBytes: count.optional().describe('The largest reply. Default 4 MiB.'),
    echo: name.optional().describe('Dot path at which the reply must repeat the action id. Default: unchecked.'),
    tenantField: name
      .optional()
      .describe("Dot path at which the reply must name the session's tenant. `*` is every item. Default: unchecked."),
    subjectField: name.optional().describe("The same for the session's subject. Default: unchecked."),
    errorField: name.optional().describe("Dot path to a 4xx reply's reason, which the model is told. Default: none."),
    unclearStatuses: z
      .array(z.number().int().min(400).max(499))
      .optional()
      .describe('4xx statuses that leave a write uncertain. Default 408, 409 and 499.'),
    lookUp: lookUp.optional().describe('Asks the back end what became of an uncertain write. Default: a person does.'),
  })
  .describe('Makes the tool an HTTP action, which needs no code.');

export type HttpAction = z.infer<typeof httpAction>;
