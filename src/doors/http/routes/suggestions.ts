import { z } from 'zod';
import type { OpenGate } from '../../../gate/api.js';
import { suggestionsApi } from '../../../gate/suggest/api.js';
import type { Suggestion } from '../../../gate/suggest/types.js';
import { APPROVERS, PEOPLE, route } from '../request/route.js';
import * as shapes from './shapes.js';

/** The policy's MCP servers are asked for their tools. One that does not answer only has no labels suggested. */
const suggestionsOf = (gate: OpenGate) =>
  suggestionsApi(
    () => gate,
    async () =>
      gate.policy.document.servers
        ? (await (await import('../../mcp/inspect.js')).surveyUpstreams(gate)).definitions
        : {},
  );

const suggestion = z.looseObject({ id: z.string(), kind: z.string(), tool: z.string(), summary: z.string() });

export const suggestionRoutes = [
  route(
    'GET /v1/policy/suggestions',
    {
      summary: 'List suggested changes to the policy',
      who: PEOPLE,
      operator: true,
      longRunning: true,
      reply: shapes.page(suggestion),
    },
    async ({ gate, caller }) => ({ items: await suggestionsOf(gate).list(caller.principal) }),
  ),
  route(
    'POST /v1/policy/suggestions/:id/accept',
    {
      summary: "Write one suggestion into the policy's file",
      who: APPROVERS,
      operator: true,
      longRunning: true,
      reply: suggestion,
    },
    async ({ gate, caller, id }) => (await suggestionsOf(gate).accept(id, { by: caller.principal }))[0] as Suggestion,
  ),
];
