// An identity provider on loopback: a key set, discovery, and the authorization code flow with PKCE.
import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { exportJWK, generateKeyPair, SignJWT } from 'jose';
import { onTestFinished } from 'vitest';

export const CLIENT = { clientId: 'console', clientSecret: 'made-up-client-secret' };

async function newKey(kid) {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  return { privateKey, key: { ...(await exportJWK(publicKey)), kid, alg: 'ES256' } };
}

export async function startProvider() {
  let { privateKey, key } = await newKey('one');
  const codes = new Map();

  async function tokens(request) {
    const form = new URLSearchParams(await text(request));
    const { asked, claims, key: signer } = codes.get(form.get('code')) ?? {};
    codes.delete(form.get('code'));
    const basic = decodeURIComponent(atob(request.headers.authorization?.slice('Basic '.length) ?? ''));
    const isGood =
      basic === `${CLIENT.clientId}:${CLIENT.clientSecret}` &&
      asked?.get('code_challenge') === hash('sha256', form.get('code_verifier'), 'base64url') &&
      asked.get('redirect_uri') === form.get('redirect_uri');
    if (!isGood) return { error: 'invalid_grant' };
    const idToken = await provider.sign({ aud: CLIENT.clientId, nonce: asked.get('nonce'), ...claims }, signer);
    return { token_type: 'Bearer', access_token: 'unused', id_token: idToken };
  }

  const server = createServer(async (request, response) => {
    const { issuer, jwks } = provider;
    const endpoints = { authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token` };
    const answers = {
      '/keys': () => ({ keys: [key] }),
      '/token': tokens,
      '/.well-known/openid-configuration': () => {
        return { issuer, jwks_uri: jwks, ...endpoints, id_token_signing_alg_values_supported: ['ES256'] };
      },
    };
    const answer = provider.isDown ? { error: 'down' } : await answers[request.url](request);
    response.writeHead(answer.error ? 400 : 200, { 'content-type': 'application/json' }).end(JSON.stringify(answer));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());

  const issuer = `http://127.0.0.1:${server.address().port}`;
  const provider = {
    issuer,
    jwks: `${issuer}/keys`,
    isDown: false,
    sign(claims, signer = privateKey) {
      const iat = Math.floor(Date.now() / 1000);
      const all = { iss: issuer, aud: 'gate', sub: 'ana', iat, exp: iat + 600, ...claims };
      return new SignJWT(all).setProtectedHeader({ alg: 'ES256', kid: key.kid }).sign(signer);
    },
    async rotate() {
      ({ privateKey, key } = await newKey(randomUUID()));
    },
    /** Signs someone in at the address that the gate redirected to, and gives the path that leads back. */
    authorize(location, claims, signer?) {
      const asked = new URL(location).searchParams;
      const code = randomUUID();
      codes.set(code, { asked, claims, key: signer });
      return `${new URL(asked.get('redirect_uri')).pathname}?code=${code}&state=${asked.get('state')}`;
    },
  };
  return provider;
}
