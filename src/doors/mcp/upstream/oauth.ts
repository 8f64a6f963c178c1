import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  type AuthProvider,
  auth,
  ClientCredentialsProvider,
  computeScopeUnion,
  type OAuthClientMetadata,
  type OAuthClientProvider,
  type OAuthDiscoveryState,
  type StoredOAuthClientInformation,
  type StoredOAuthTokens,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import { writeAtomically } from '../../../base/atomic-write.js';
import { sha256 } from '../../../base/digest.js';
import { outboundFetch } from '../../../base/outbound.js';
import { privateFolder } from '../../../base/state-folder.js';
import type { UpstreamSettings } from '../../../policy/schema/servers.js';
import { ignore } from '../protocol.js';

const MAX_SCOPE_LENGTH = 4000;
const RENEWAL_SHARED_MS = 2000;
/** By file. A refresh token is often good only once, so calls that are refused together share one renewal. */
const renewals = new Map<string, Promise<void>>();

interface Saved {
  readonly redirectUrl: string;
  readonly client?: StoredOAuthClientInformation;
  readonly tokens?: StoredOAuthTokens;
  readonly discovery?: OAuthDiscoveryState;
}

/** A sign-in under way. It starts afresh, and replaces the saved one only when it has its tokens. */
export interface SignIn {
  readonly redirectUrl: string;
  readonly state: string;
  show(address: URL): void;
}

const fileOf = (home: string, url = ''): string => join(home, 'oauth', `${sha256(url).slice(0, 32)}.json`);

/** One server's OAuth client and tokens, in the state folder. They are read anew each time: other gateways refresh them. */
export class SavedCredentials implements OAuthClientProvider {
  #draft?: Saved;
  #verifier = '';

  constructor(
    private readonly settings: UpstreamSettings,
    private readonly home: string,
    private readonly signIn?: SignIn,
  ) {
    this.#draft = signIn && { redirectUrl: signIn.redirectUrl };
  }

  get redirectUrl(): string {
    return this.#read().redirectUrl;
  }

  get clientMetadata(): OAuthClientMetadata {
    return {
      client_name: 'gatelatch',
      redirect_uris: [this.redirectUrl],
      grant_types: ['authorization_code', 'refresh_token'],
      response_types: ['code'],
      token_endpoint_auth_method: this.settings.oauth?.clientSecret ? 'client_secret_basic' : 'none',
      scope: this.settings.oauth?.scope,
    };
  }

  clientInformation(): StoredOAuthClientInformation | undefined {
    const { clientId, clientSecret, issuer } = this.settings.oauth ?? {};
    const { client } = this.#read();
    return clientId ? { issuer: issuer ?? client?.issuer, client_id: clientId, client_secret: clientSecret } : client;
  }

  state = (): string => this.signIn?.state ?? '';
  tokens = (): StoredOAuthTokens | undefined => this.#read().tokens;
  discoveryState = (): OAuthDiscoveryState | undefined => this.#read().discovery;
  codeVerifier = (): string => this.#verifier;
  saveClientInformation = (client: StoredOAuthClientInformation): void => this.#save({ client });
  saveTokens = (tokens: StoredOAuthTokens): void => this.#save({ tokens });
  saveDiscoveryState = (discovery: OAuthDiscoveryState): void => this.#save({ discovery });
  redirectToAuthorization = (address: URL): void => this.signIn?.show(address);

  saveCodeVerifier(verifier: string): void {
    this.#verifier = verifier;
  }

  #read(): Saved {
    return this.#draft ?? JSON.parse(readFileSync(fileOf(this.home, this.settings.url), 'utf8'));
  }

  #save(change: Partial<Saved>): void {
    const saved = { ...this.#read(), ...change };
    this.#draft = saved.tokens ? undefined : saved;
    if (!this.#draft) writeAtomically(fileOf(this.home, this.settings.url), JSON.stringify(saved));
  }
}

const scopeFileOf = (home: string, url?: string): string => fileOf(home, url).replace(/json$/, 'scope');

/** The scopes that the server has refused calls for, and those that are already granted. */
export function knownScope(settings: UpstreamSettings, home: string): string | undefined {
  const file = scopeFileOf(home, settings.url);
  const granted = existsSync(fileOf(home, settings.url))
    ? new SavedCredentials(settings, home).tokens()?.scope
    : undefined;
  return existsSync(file) ? computeScopeUnion(granted, readFileSync(file, 'utf8')) : undefined;
}

/** Notes a scope for the next sign-in. It has a file of its own, so that it cannot undo a renewal of the tokens. */
export function wantScope(settings: UpstreamSettings, home: string, scope: string): void {
  privateFolder(home, 'oauth');
  const wanted = computeScopeUnion(knownScope(settings, home), scope) ?? scope;
  writeFileSync(scopeFileOf(home, settings.url), wanted.slice(-MAX_SCOPE_LENGTH), { mode: 0o600 });
}

/** Undefined until someone has signed in: a gateway never starts a sign-in by itself. */
export function storedCredentials(
  settings: UpstreamSettings,
  home: string,
): OAuthClientProvider | AuthProvider | undefined {
  const { grant, clientId = '', clientSecret = '', scope, issuer } = settings.oauth ?? {};
  if (grant === 'client_credentials')
    return new ClientCredentialsProvider({ clientId, clientSecret, scope, expectedIssuer: issuer });
  const file = fileOf(home, settings.url);
  if (!existsSync(file)) return undefined;
  const saved = new SavedCredentials(settings, home);
  return {
    token: async () => saved.tokens()?.access_token,
    async onUnauthorized({ serverUrl }) {
      const renewal = renewals.get(file) ?? renew(saved, serverUrl);
      if (!renewals.has(file)) {
        renewals.set(file, renewal);
        void renewal.catch(ignore).then(() => setTimeout(() => renewals.delete(file), RENEWAL_SHARED_MS).unref());
      }
      await renewal;
    },
  };
}

async function renew(saved: SavedCredentials, serverUrl: URL): Promise<void> {
  const refused = saved.tokens()?.access_token;
  const outcome = await auth(saved, { serverUrl, fetchFn: outboundFetch }).catch(ignore);
  // Another gateway may have spent the refresh token first, and saved what it got.
  if (outcome !== 'AUTHORIZED' && saved.tokens()?.access_token === refused) throw new UnauthorizedError();
}
