import { isRecord } from '../../base/json.js';
import { distinct } from '../../base/lists.js';
import { visible } from '../../base/visible.js';
import type { Notice } from '../types.js';

export interface MessageStyle {
  readonly consoleUrl: string;
  readonly language?: 'en' | 'zh';
  readonly keyword?: string;
  /** In UTF-8. */
  readonly maxBytes: number;
}

const WORDS = {
  en: {
    requested: 'Approval needed',
    reminder: 'Still waiting for approval',
    escalated: 'Escalated, approval needed',
    standIns: 'May stand in',
    many: (count: number) => `${count} requests need approval`,
    more: (count: number) => `and ${count} more`,
    minutes: (count: number) => `${count} min`,
    requester: 'For',
    agent: 'Agent',
    risk: 'Risk',
    roles: 'Approver',
    expires: 'Expires in',
    reason: 'Why',
    args: 'Arguments',
    review: 'Review',
  },
  zh: {
    requested: '待审批',
    reminder: '仍待审批',
    escalated: '已升级，待审批',
    standIns: '可代审角色',
    many: (count: number) => `${count} 个请求待审批`,
    more: (count: number) => `另有 ${count} 个`,
    minutes: (count: number) => `${count} 分钟`,
    requester: '发起人',
    agent: '智能体',
    risk: '风险',
    roles: '审批角色',
    expires: '剩余时间',
    reason: '原因',
    args: '参数',
    review: '前往审批',
  },
};

const NAME_BYTES = 100;
const VALUE_BYTES = 240;
const SHOWN_REASONS = 2;
const ELLIPSIS = '…';
const FULL_WIDTH: Readonly<Record<string, string>> = { '<': '＜', '>': '＞', '@': '＠' };

export const approvalLink = (consoleUrl: string, id: string): string =>
  `${consoleUrl}/#/approvals/${encodeURIComponent(id)}`;

/** Cuts between characters, and marks the cut. */
export function cutToBytes(text: string, maxBytes: number): string {
  if (Buffer.byteLength(text) <= maxBytes) return text;
  const room = new Uint8Array(Math.max(0, maxBytes - Buffer.byteLength(ELLIPSIS)));
  return text.slice(0, new TextEncoder().encodeInto(text, room).read) + ELLIPSIS;
}

/** Outside text on one line, unable to mention anyone or to become a link. */
function defang(text: string, maxBytes: number): string {
  const inert = visible(text.slice(0, maxBytes + 1))
    .replace(/[<>@]/g, (character) => FULL_WIDTH[character] ?? '')
    .replace(/:(?=[/\\]{2})|(?<=\b(?:mailto|tel|sms)):/gi, '[:]')
    .replace(/(?<=[\p{L}\p{N}])\.(?=\p{L}|\d+\.\d)|(?<=[a-z\d])[。．｡](?=[a-z]{2})/giu, '[.]');
  return cutToBytes(inert, maxBytes);
}

/** Plain text within `maxBytes`. Its first line is a title, and its only links lead to the console. */
export function composeMessage(notices: readonly Notice[], now: number, style: MessageStyle): string {
  const words = WORDS[style.language ?? 'en'];
  const prefix = style.keyword ? `${style.keyword} ` : '';
  const room = style.maxBytes - Buffer.byteLength(prefix);
  const [first] = notices;
  if (first && notices.length === 1) return prefix + describe(first, now, style, room);

  const title = words.many(notices.length);
  const whole = [title, ...notices.map((notice) => describe(notice, now, style, room))].join('\n\n');
  if (Buffer.byteLength(whole) <= room) return prefix + whole;

  const rest = (count: number): string => `\n\n${words.more(count)}: ${style.consoleUrl}/#/approvals`;
  let text = title;
  for (const [index, notice] of notices.entries()) {
    const entry = `\n\n${defang(notice.tool, NAME_BYTES)} · ${requester(notice)}\n${approvalLink(style.consoleUrl, notice.approvalId)}`;
    const left = notices.length - index;
    if (Buffer.byteLength(text + entry + rest(left)) > room) return prefix + text + rest(left);
    text += entry;
  }
  return prefix + text;
}

const requester = ({ subject, tenant }: Notice): string =>
  `${defang(subject, NAME_BYTES)} (${defang(tenant, NAME_BYTES)})`;

function describe(notice: Notice, now: number, style: MessageStyle, maxBytes: number): string {
  const words = WORDS[style.language ?? 'en'];
  const { event, standIns } = notice;
  const args = argumentLines(notice.args);
  const lines = [
    `${words[event === 'reminder' || event === 'escalated' ? event : 'requested']}: ${defang(notice.tool, NAME_BYTES)}`,
    `${words.requester}: ${requester(notice)}`,
    notice.agent && `${words.agent}: ${defang(notice.agent, NAME_BYTES)}`,
    `${words.risk}: ${notice.risk}`,
    notice.approverRoles.length > 0 && `${words.roles}: ${defang(notice.approverRoles.join(', '), NAME_BYTES)}`,
    standIns && `${words.standIns}: ${defang(distinct(Object.values(standIns)).join(', '), NAME_BYTES)}`,
    `${words.expires}: ${words.minutes(Math.ceil((notice.expiresAt - now) / 60_000))}`,
    ...notice.reasons.slice(0, SHOWN_REASONS).map((reason) => `${words.reason}: ${defang(reason, VALUE_BYTES)}`),
    args.length > 0 && `${words.args}:`,
    ...args,
  ];
  const link = `\n${words.review}: ${approvalLink(style.consoleUrl, notice.approvalId)}`;
  return cutToBytes(lines.filter(Boolean).join('\n'), maxBytes - Buffer.byteLength(link)) + link;
}

/** Truncates each argument separately, so that a long one cannot hide the next. */
function argumentLines(args: unknown): string[] {
  const shown = (value: unknown): string => defang(JSON.stringify(value) ?? '', VALUE_BYTES);
  if (!isRecord(args)) return args === undefined ? [] : [`  ${shown(args)}`];
  return Object.entries(args).map(([name, value]) => `  ${defang(name, NAME_BYTES)} = ${shown(value)}`);
}
