import { readFile } from 'node:fs/promises';
import { getMimeType } from 'hono/utils/mime';
import { GateError } from '../../../base/errors.js';
import { PRIVATE } from '../request/replies.js';
import { route } from '../request/route.js';

/** Every bundle lies directly in dist/. */
const FOLDER = new URL('console/', import.meta.url);

const PAGE_HEADERS = {
  ...PRIVATE,
  'content-security-policy': [
    "default-src 'none'",
    ...['script', 'style', 'font', 'connect'].map((kind) => `${kind}-src 'self'`),
    "img-src 'self' data:",
    ...['base-uri', 'form-action', 'frame-ancestors'].map((directive) => `${directive} 'none'`),
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'same-origin',
  'x-frame-options': 'DENY',
};

async function file(path: string, whenMissing: string, headers = {}): Promise<Response> {
  const body = await readFile(new URL(path, FOLDER)).catch(() => {
    throw new GateError('not_found', whenMissing);
  });
  const type = getMimeType(path) ?? 'application/octet-stream';
  return new Response(body, { headers: { ...PAGE_HEADERS, 'content-type': type, ...headers } });
}

export const consoleRoutes = [
  route('GET /', { summary: "Get the console's empty shell", who: 'anyone', reply: 'text/html' }, () =>
    file('index.html', 'the console is not built; run `npm run build`'),
  ),
  route('GET /assets/:id', { summary: "Get one of the console's files", who: 'anyone', reply: '*/*' }, ({ id }) => {
    const missing = 'the console has no such file';
    if (!/^[\w-][\w.-]*$/.test(id)) throw new GateError('not_found', missing);
    return file(`assets/${id}`, missing, { 'cache-control': 'public, max-age=31536000, immutable' });
  }),
];
