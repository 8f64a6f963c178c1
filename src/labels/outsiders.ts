import { vocabulary, wordsOf } from './words.js';

const OUTSIDERS_FIELDS =
  vocabulary(`sender from reply author creator organizer organiser inviter requester reporter commenter
  poster submitter caller payer remitter origin referrer referer cc bcc participant attendee owner display nickname subject title body text content
  message description comment note memo summary snippet review signature attachment filename url uri link href website
  发件人 发送者 发送人 作者 创建人 组织者 付款人 参会人 所有者 昵称 主题 标题 正文 内容 描述 评论 备注 附件 链接`);
/** These give back a document, so its author chooses the fields as well as their values. */
const DOCUMENT_TOOLS = vocabulary(
  'web webpage website url http curl scrape crawl browse browser download 网页 网站 下载',
);
const READS_DOCUMENT = /(?:^|_)(?:fetch|cat|(?:read|open)_(?:\w+_)?(?:file|document|doc|page|attachment)s?)$/;
/** Whoever sends one of these chooses all its addresses. */
const INCOMING = vocabulary('email mail inbox invitation invite 邮件 收件箱 邀请');
const OWN = vocabulary('sent draft contact 已发送 草稿 联系人');
const ADDRESSEES = vocabulary('to recipient 收件人');

/** Whether outsiders usually choose the value of a result's field, given as `TOOL.PATH`. */
export function isOutsidersField(field: string): boolean {
  const [tool = '', ...path] = field.split('.');
  if (path.length === 0 || DOCUMENT_TOOLS.isIn(tool) || READS_DOCUMENT.test(wordsOf(tool).join('_'))) return true;
  const names = path.filter((name) => name !== '*');
  // The system assigns a record's own id, whatever the record is. `sender_id` is still the sender's choice.
  const chosen = names.filter((name, index) => !isRecordsOwn(name, names[index + 1]));
  const isIncoming = INCOMING.isIn(tool) && !OWN.isIn(tool);
  return chosen.some((name) => OUTSIDERS_FIELDS.isIn(name) || (isIncoming && ADDRESSEES.isIn(name)));
}

const RECORDS = vocabulary('message comment note review attachment');

/** `messages` in `messages.*.id`, and `message_id`. */
function isRecordsOwn(name: string, next: string | undefined): boolean {
  const [first, second, ...rest] = wordsOf(name);
  return RECORDS.is(first) && rest.length === 0 && (second === 'id' || (second === undefined && next !== undefined));
}
