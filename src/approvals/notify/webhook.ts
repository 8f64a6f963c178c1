import { createHmac } from 'node:crypto';
import { GateError } from '../../base/errors.js';
import type { WebhookSettings } from '../../policy/schema/notify.js';
import type { Sender } from './channel.js';
import { approvalLink } from './message.js';
import { post } from './post.js';

/** Standard Webhooks 1.0.0: each event has an id that stays the same on retries. */
export function webhookSender(name: string, settings: WebhookSettings, consoleUrl: string): Sender {
  const keys = [settings.secret].flat().map((secret) => decodeSecret(name, secret));
  return {
    destination: settings.url,
    perMinute: 6000,
    batch: 1,
    async send(notices, now, signal) {
      for (const { event = 'requested', ...notice } of notices) {
        const id = `msg_${notice.approvalId}${event === 'requested' ? '' : `_${event}`}`;
        const timestamp = String(Math.floor(Date.now() / 1000));
        const body = JSON.stringify({
          type: `approval.${event}`,
          timestamp: new Date(now).toISOString(),
          data: { ...notice, url: approvalLink(consoleUrl, notice.approvalId) },
        });
        const sign = (key: Buffer) => createHmac('sha256', key).update(`${id}.${timestamp}.${body}`).digest('base64');
        await post(settings.url, body, signal, {
          'webhook-id': id,
          'webhook-timestamp': timestamp,
          'webhook-signature': keys.map((key) => `v1,${sign(key)}`).join(' '),
        });
      }
    },
  };
}

function decodeSecret(name: string, secret: string): Buffer {
  const [, encoded = ''] = /^(?:whsec_)?([A-Za-z\d+/]+={0,2})$/.exec(secret) ?? [];
  const key = Buffer.from(encoded, 'base64');
  if (key.length >= 24 && key.length <= 64) return key;
  throw new GateError(
    'policy_invalid',
    `channel \`${name}\`: \`secret\` must be \`whsec_\` and 24 to 64 bytes in base64, as from \`openssl rand -base64 32\``,
  );
}
