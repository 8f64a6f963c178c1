import { z } from 'zod';
import { name, names } from './common.js';
import { secureUrl } from './secure-url.js';

const webUrl = z.url({ protocol: /^https?$/, error: 'expected an http or https URL' });
const mailbox = z.string().includes('@', { error: 'expected an e-mail address' });

export const ASKING_EVENTS = ['requested', 'reminder', 'escalated'] as const;
export const NOTICE_EVENTS = [...ASKING_EVENTS, 'approved', 'rejected', 'expired', 'withdrawn'] as const;
export type NoticeEvent = (typeof NOTICE_EVENTS)[number];

const everyChannel = {
  roles: names
    .min(1)
    .optional()
    .describe('Only requests that one of these roles may answer, also after an escalation. Default: every request.'),
  tenants: names.min(1).optional().describe("Only these tenants' requests. Default: every tenant's."),
  perMinute: z
    .number()
    .positive()
    .optional()
    .describe('Most messages a minute. Default 20; Slack 60, Feishu 100, a webhook 6,000.'),
};
const readByPeople = {
  ...everyChannel,
  events: z
    .array(z.enum(ASKING_EVENTS))
    .min(1)
    .optional()
    .describe('Which of `requested`, `reminder` and `escalated` to send. Default: all.'),
  language: z.enum(['en', 'zh']).optional().describe('Default `en`.'),
  keyword: z.string().max(64).optional().describe('Starts each message, for a bot that demands one. Default: none.'),
};
const url = webUrl.describe("The webhook's address. It is a secret: take it from the environment.");

const unsignedChat = z.strictObject({
  type: z.enum(['wecom', 'slack']),
  url,
  ...readByPeople,
});

const signedChat = z.strictObject({
  type: z.enum(['dingtalk', 'feishu']).describe('For Lark, use `feishu`.'),
  url,
  secret: z.string().min(1).optional().describe('For a chat bot, its signing secret, if it has one.'),
  ...readByPeople,
});

const webhook = z.strictObject({
  type: z.literal('webhook'),
  url,
  secret: z
    .union([z.string().min(1), z.array(z.string().min(1)).min(1)])
    .describe('For a webhook, `whsec_` and 24 to 64 bytes in base64. A list signs with each, for rotation.'),
  events: z
    .array(z.enum(NOTICE_EVENTS))
    .min(1)
    .optional()
    .describe('A webhook also has `approved`, `rejected`, `expired` and `withdrawn`.'),
  ...everyChannel,
});

const email = z.strictObject({
  type: z.literal('email'),
  host: name.describe('The SMTP server.'),
  port: z.number().int().min(1).max(65_535).optional().describe('Default 587, or 465 with `tls: implicit`.'),
  tls: z
    .enum(['starttls', 'implicit', 'none'])
    .optional()
    .describe('Default `implicit` on port 465, else `starttls`, which the server must offer.'),
  user: z.string().optional().describe('Default: no sign-in.'),
  password: z.string().optional().describe('For `user`.'),
  oauth: z
    .strictObject({
      tokenUrl: secureUrl.describe("The provider's token endpoint."),
      clientId: name,
      clientSecret: z.string().min(1).optional().describe('Leave it out for a public client.'),
      scope: z.string().optional().describe('For Exchange Online, `https://outlook.office365.com/.default`.'),
      refreshToken: z.string().min(1).optional().describe("Default: none, and the client's own credentials are used."),
    })
    .optional()
    .describe('Signs `user` (default: `from`) in with OAuth2 instead of a password.'),
  from: mailbox.describe('The sender.'),
  to: z.union([mailbox, z.array(mailbox).min(1)]).describe('The recipients.'),
  ...readByPeople,
});

const channel = z.discriminatedUnion('type', [unsignedChat, signedChat, webhook, email]);

export const notify = z
  .strictObject({
    consoleUrl: webUrl.describe(
      'Where approvers reach the console. Default: `server.url`, else `http://127.0.0.1:7437`.',
    ),
    channels: z.record(name, channel).describe('Where waiting requests are announced, by name. Default: nowhere.'),
  })
  .partial();

export type NotifySettings = z.infer<typeof notify>;
export type ChannelSettings = z.infer<typeof channel>;
export type ChatSettings = z.infer<typeof unsignedChat | typeof signedChat>;
export type WebhookSettings = z.infer<typeof webhook>;
export type EmailSettings = z.infer<typeof email>;
