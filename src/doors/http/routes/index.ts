import { EVERYONE, type Route, route } from '../request/route.js';
import { approvalRoutes } from './approvals.js';
import { auditRoutes } from './audit.js';
import { callRoutes } from './calls.js';
import { consoleRoutes } from './console.js';
import { eventRoute } from './events.js';
import { mcpRoutes } from './mcp.js';
import { describeApi } from './openapi.js';
import { operationRoutes } from './operations.js';
import { proxyRoutes } from './proxy.js';
import { sessionRoutes } from './sessions.js';
import * as shapes from './shapes.js';
import { signInRoutes } from './sign-in.js';
import { suggestionRoutes } from './suggestions.js';

/** Everything that the service answers. */
export const ROUTES: readonly Route[] = [
  ...callRoutes,
  ...approvalRoutes,
  ...sessionRoutes,
  ...auditRoutes,
  eventRoute,
  ...operationRoutes,
  ...suggestionRoutes,
  ...signInRoutes,
  ...mcpRoutes,
  ...proxyRoutes,
  ...consoleRoutes,
  route('GET /openapi.json', { summary: 'Get this description', who: EVERYONE, reply: shapes.anyObject }, () =>
    describeApi(ROUTES),
  ),
];
