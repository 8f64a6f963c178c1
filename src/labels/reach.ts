import { isRecord } from '../base/json.js';
import type { JsonSchema } from '../base/types.js';
import { vocabulary, wordsOf } from './words.js';

const SENDING =
  vocabulary(`send post publish share invite forward reply notify tweet broadcast upload submit sms pay transfer
  book reserve 发送 发布 发邮件 发消息 分享 邀请 转发 回复 通知 上传 支付 付款 转账 预订`);
const ADDRESSEES = vocabulary(`recipient cc bcc participant attendee invitee payee beneficiary webhook
  收件人 收款人 接收人 参会人 抄送`);
const WEB = vocabulary('web webpage website internet scrape crawl 网页 网站 联网');

interface Described {
  readonly name?: string;
  readonly effect?: string;
  readonly input?: JsonSchema;
}

/** Whether a tool's name and arguments say that it reaches an outside party. A wrong yes only makes checks stricter. */
export function seemsExternal({ name = '', effect, input }: Described): boolean {
  if (WEB.isIn(name)) return true;
  if (effect === 'read') return false;
  const names = isRecord(input?.properties) ? Object.keys(input.properties) : [];
  return SENDING.isIn(name) || names.some((argument) => ADDRESSEES.is(wordsOf(argument).at(-1)));
}
