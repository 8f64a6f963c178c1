// The desk's own service. It trusts nothing but the gate's signature, and checks the business rules again.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { createLocalJWKSet, jwtVerify } from 'jose';

class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const balanceOf = (order) => order.refunds.reduce((left, refund) => left - refund.amountMinor, order.paidMinor);

function ticketOf(company, id) {
  if (!Object.hasOwn(company.tickets, id)) throw new Refusal(404, 'no such ticket');
  return company.tickets[id];
}

/** By method and path: the scope that the token needs, and the handler. */
const ROUTES = {
  'GET /articles': ['query_knowledge', searchArticles],
  'GET /tickets/:id': ['get_ticket', describeTicket],
  'POST /tickets/:id/notes': ['add_note', addNote],
  'PUT /tickets/:id/queue': ['assign_queue', assignQueue],
  'POST /tickets/:id/refunds': ['issue_refund', refund],
  'POST /actions/:id/settle': ['issue_refund', settle],
};

function searchArticles({ company, query }) {
  const words = (query.get('q') ?? '').toLowerCase().split(/\s+/);
  const matches = ({ title, body }) => words.some((word) => `${title} ${body}`.toLowerCase().includes(word));
  return { articles: company.articles.filter(matches).slice(0, 5) };
}

function describeTicket({ company, id }) {
  const { order } = ticketOf(company, id);
  return {
    queues: company.queues,
    refundPolicy: company.refundPolicy,
    order: { ...order, balanceMinor: balanceOf(order) },
  };
}

function addNote({ company, id, body, claims }) {
  ticketOf(company, id).notes.push({ text: body.text, by: claims.sub, through: claims.act.sub });
  return { state: 'done' };
}

function assignQueue({ company, id, body }) {
  if (!company.queues.includes(body.queue)) throw new Refusal(422, 'no such queue');
  ticketOf(company, id).queue = body.queue;
  return { state: 'done' };
}

function refund({ company, id, body: { amountMinor, currency }, claims }) {
  const { order } = ticketOf(company, id);
  const fits = Number.isInteger(amountMinor) && amountMinor > 0 && amountMinor <= balanceOf(order);
  if (!fits || currency !== order.currency) throw new Refusal(422, "the amount is not within the order's balance");
  order.refunds.push({ amountMinor, actionId: claims.action_id });
  // The ledger reference is not in the policy's `result`, so the model never sees it.
  return { state: 'done', balanceMinor: balanceOf(order), requestedBy: claims.sub, ledger: `ledger-${randomUUID()}` };
}

/** Runs only for an action that has not arrived. Its answer is stored like any other, so a late arrival does nothing. */
function settle({ id, claims }) {
  if (id !== claims.action_id) throw new Refusal(403, 'the token is for another action');
  return { state: 'void' };
}

/** `keys` is the gate's JWKS. `requests` lists everything that arrives, verified or not. */
export async function startBackend({ keys, data }) {
  const keySet = createLocalJWKSet(keys);
  const answers = new Map();
  const requests = [];

  async function handle(request) {
    const { pathname, searchParams: query } = new URL(request.url, 'http://desk');
    const body = Number(request.headers['content-length']) > 0 ? await json(request) : {};
    const seen = { method: request.method, path: pathname, body };
    requests.push(seen);

    const token = request.headers.authorization?.replace(/^Bearer /, '') ?? '';
    const { payload: claims } = await jwtVerify(token, keySet, { issuer: 'gatelatch', audience: 'desk' }).catch(() => {
      throw new Refusal(401, 'the token is not valid');
    });
    seen.claims = claims;

    const id = pathname.split('/')[2];
    const [scope, handler] = ROUTES[`${request.method} ${pathname.replace(/^(\/\w+)\/[^/]+/, '$1/:id')}`] ?? [];
    if (!handler) throw new Refusal(404, 'no such route');
    if (claims.scope !== scope || !Object.hasOwn(data, claims.tenant)) throw new Refusal(403, 'not allowed');

    const answer = () => ({
      actionId: claims.action_id,
      tenant: claims.tenant,
      ...handler({ company: data[claims.tenant], id: id && decodeURIComponent(id), query, body, claims }),
    });
    if (request.method === 'GET') return answer();
    if (!answers.has(claims.action_id)) answers.set(claims.action_id, answer());
    return answers.get(claims.action_id);
  }

  const server = createServer(async (request, response) => {
    const [status, reply] = await handle(request).then(
      (value) => [200, value],
      (error) => (error instanceof Refusal ? [error.status, { error: error.message }] : [500, {}]),
    );
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(reply));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
}
