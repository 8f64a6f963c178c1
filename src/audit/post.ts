import { outboundFetch } from '../base/outbound.js';

export interface Receiver {
  readonly url: string;
  readonly headers?: Readonly<Record<string, string>> | undefined;
}

/** Posts JSON, and throws unless the answer is a success. `name` says in the error who was asked. */
export async function post(name: string, { url, headers }: Receiver, body: object, timeoutMs: number): Promise<void> {
  const response = await outboundFetch(url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: JSON.stringify(body),
    redirect: 'manual',
    signal: AbortSignal.timeout(Math.max(1, Math.ceil(timeoutMs))),
  }).catch((error) => {
    // Not the error's own text, which can quote the URL or a header, and either may be a secret.
    throw new Error(`${name} was not reached (${error.cause?.code ?? error.name})`);
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${name} answered ${response.status}`);
}
