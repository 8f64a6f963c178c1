import { once } from 'node:events';
import { connect } from 'node:net';
import type { EmailSettings } from '../../policy/schema/notify.js';
import { DeliveryError, type Sender } from './channel.js';
import { MailToken } from './mail-token.js';
import { composeMessage } from './message.js';

const MEANINGS: Readonly<Record<string, string>> = {
  EAUTH: 'sign-in refused',
  EENVELOPE: 'sender or recipient refused',
  EMESSAGE: 'message refused',
  ETLS: 'TLS is not offered, or the certificate is not trusted',
};

export function emailSender(settings: EmailSettings, consoleUrl: string): Sender {
  const { host, user, password, from, to, language, keyword } = settings;
  const tls = settings.tls ?? (settings.port === 465 ? 'implicit' : 'starttls');
  const port = settings.port ?? (tls === 'implicit' ? 465 : 587);
  const token = settings.oauth && new MailToken(settings.oauth);
  const signIn = async (signal: AbortSignal) => {
    if (!token) return user === undefined ? undefined : { user, pass: password };
    const address = /<(.+)>/.exec(from)?.[1] ?? from;
    return { type: 'OAuth2', user: user ?? address, accessToken: await token.get(signal) } as const;
  };
  return {
    destination: JSON.stringify([host, port, to]),
    perMinute: 20,
    batch: 200,
    async send(notices, now, signal) {
      const { createTransport } = await import('nodemailer');
      const text = composeMessage(notices, now, { consoleUrl, language, keyword, maxBytes: 65_536 });
      const auth = await signIn(signal);
      // nodemailer cannot be aborted, so it gets a socket that can.
      const connection = connect({ host, port, signal });
      await once(connection, 'connect');
      const transport = createTransport({
        connection,
        host,
        port,
        secure: tls === 'implicit',
        requireTLS: tls === 'starttls',
        ignoreTLS: tls === 'none',
        auth,
      });
      try {
        const subject = text.split('\n', 1)[0];
        const headers = { 'Auto-Submitted': 'auto-generated' };
        const { rejected } = await transport.sendMail({ from, to, subject, text, headers });
        if (rejected?.length) throw new DeliveryError(`${rejected.length} of the recipients refused`, 0, true);
      } catch (error) {
        if ((error as SmtpError).code === 'EAUTH') token?.forget();
        throw refusalOf(error as SmtpError);
      } finally {
        connection.on('error', () => {}).destroy();
      }
    },
  };
}

type SmtpError = Error & { readonly code?: string; readonly responseCode?: number };

function refusalOf(error: SmtpError): Error {
  // nodemailer gives a TLS failure the code of any socket error.
  const isTls = error.code === 'ESOCKET' && /certificate|SSL|TLS/.test(error.message);
  const meaning = MEANINGS[isTls ? 'ETLS' : (error.code ?? '')];
  if (!meaning && !error.responseCode) return error;
  return new DeliveryError(`${meaning ?? 'refused'}${error.responseCode ? ` (SMTP ${error.responseCode})` : ''}`);
}
