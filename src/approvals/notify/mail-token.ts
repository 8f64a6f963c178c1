import { parsedJson } from '../../base/json.js';
import type { EmailSettings } from '../../policy/schema/notify.js';
import { DeliveryError } from './channel.js';
import { post } from './post.js';

const MARGIN_MS = 60_000;
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };

/** The OAuth2 access token that signs in to a mail server. It is kept until shortly before it expires. */
export class MailToken {
  #held?: { readonly token: string; readonly until: number };

  constructor(private readonly settings: NonNullable<EmailSettings['oauth']>) {}

  async get(signal: AbortSignal): Promise<string> {
    if (this.#held && Date.now() < this.#held.until) return this.#held.token;
    const { tokenUrl, clientId, clientSecret, scope, refreshToken } = this.settings;
    const form = new URLSearchParams({
      grant_type: refreshToken ? 'refresh_token' : 'client_credentials',
      client_id: clientId,
      ...(clientSecret && { client_secret: clientSecret }),
      ...(refreshToken && { refresh_token: refreshToken }),
      ...(scope && { scope }),
    });
    const reply = await post(tokenUrl, form.toString(), signal, FORM).catch((error: unknown) => {
      throw error instanceof DeliveryError
        ? new DeliveryError(`no OAuth2 token: ${error.message}`, error.pause)
        : error;
    });
    const { access_token: token, expires_in: seconds } = (parsedJson(reply) ?? {}) as Record<string, unknown>;
    if (typeof token !== 'string') throw new DeliveryError('no OAuth2 token: the reply has no `access_token`');
    this.#held = { token, until: Date.now() + Number(seconds) * 1000 - MARGIN_MS };
    return token;
  }

  /** For when the mail server has refused it. */
  forget(): void {
    this.#held = undefined;
  }
}
