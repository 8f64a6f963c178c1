import { createHmac } from 'node:crypto';
import { parsedJson } from '../../base/json.js';
import type { ChatSettings } from '../../policy/schema/notify.js';
import { DeliveryError, type Sender } from './channel.js';
import { composeMessage } from './message.js';
import { post } from './post.js';

interface ChatService {
  readonly perMinute: number;
  /** Of text. Where the service limits the whole body, this leaves room for JSON's escapes. */
  readonly maxBytes: number;
  /** Gives the body. A service that signs in the query changes `url`. */
  body(text: string, url: URL, secret: string | undefined): unknown;
  /** The field in which a reply with status 200 reports a failure. */
  readonly codeField?: string;
  /** By code: its meaning, and the seconds to pause. */
  readonly errors?: Readonly<Record<number, readonly [string, number?]>>;
}

const hmac = (key: string, message: string): string => createHmac('sha256', key).update(message).digest('base64');

const SERVICES: Readonly<Record<ChatSettings['type'], ChatService>> = {
  wecom: {
    perMinute: 20,
    maxBytes: 2048,
    body: (content) => ({ msgtype: 'text', text: { content } }),
    codeField: 'errcode',
    errors: { 40058: ['message too long'], 45009: ['rate limit', 60], 93000: ['wrong key in the URL'] },
  },
  dingtalk: {
    perMinute: 20,
    maxBytes: 8000,
    body(content, url, secret) {
      if (secret) {
        const timestamp = String(Date.now());
        url.searchParams.set('timestamp', timestamp);
        url.searchParams.set('sign', hmac(secret, `${timestamp}\n${secret}`));
      }
      return { msgtype: 'text', text: { content } };
    },
    codeField: 'errcode',
    errors: {
      90030: ['quota of calls used up', 3600],
      310000: ['wrong signature, keyword or source address'],
      460101: ['message too long'],
      130101: ['rate limit', 600],
      410100: ['rate limit', 600],
    },
  },
  feishu: {
    perMinute: 100,
    maxBytes: 8000,
    body(text, _url, secret) {
      const timestamp = String(Math.floor(Date.now() / 1000));
      const signature = secret ? { timestamp, sign: hmac(`${timestamp}\n${secret}`, '') } : {};
      return { ...signature, msg_type: 'text', content: { text } };
    },
    codeField: 'code',
    errors: {
      9499: ['malformed message'],
      11232: ['rate limit', 10],
      19021: ['wrong signature'],
      19022: ['source address not allowed'],
      19024: ['keyword missing'],
    },
  },
  slack: {
    perMinute: 60,
    maxBytes: 3000,
    body: (text) => ({
      text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
      mrkdwn: false,
      unfurl_links: false,
      unfurl_media: false,
    }),
  },
};

export function chatSender(settings: ChatSettings, consoleUrl: string): Sender {
  const service = SERVICES[settings.type];
  const style = { consoleUrl, language: settings.language, keyword: settings.keyword, maxBytes: service.maxBytes };
  return {
    destination: settings.url,
    perMinute: service.perMinute,
    batch: 200,
    async send(notices, now, signal) {
      const url = new URL(settings.url);
      const secret = 'secret' in settings ? settings.secret : undefined;
      const body = service.body(composeMessage(notices, now, style), url, secret);
      requireSuccess(service, await post(url, JSON.stringify(body), signal));
    },
  };
}

/** The service's own message is not kept: it may quote the address. */
function requireSuccess({ codeField, errors }: ChatService, reply: string): void {
  if (!codeField) return;
  const fields = parsedJson(reply) as Record<string, unknown> | undefined;
  if (!fields) throw new DeliveryError('the reply is not JSON');
  const code = fields[codeField];
  if (code === 0) return;
  if (typeof code !== 'number') throw new DeliveryError(`the reply has no \`${codeField}\``);
  const [meaning, seconds = 0] = errors?.[code] ?? [];
  throw new DeliveryError(`error ${code}${meaning ? ` (${meaning})` : ''}`, seconds * 1000);
}
