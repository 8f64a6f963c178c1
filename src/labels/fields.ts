// What the name of an argument, a column or a result's field says of its value.
import { memoize } from '../base/memoize.js';
import { vocabulary, wordsOf } from './words.js';

const MONEY = `amount price cost total subtotal fee sum budget balance salary tip credit cent dollar usd eur gbp cny rmb yuan
  金额 价格 总价 单价 费用 余额 数额`;
const AMOUNTS = vocabulary(MONEY);
const QUANTITIES =
  vocabulary(`${MONEY} tax discount rate percent percentage pct ratio count quantity qty stock unit n k limit
  max min maximum minimum offset skip top page size length len width height depth weight volume distance radius speed x y z
  left right bottom lat lon lng latitude longitude altitude angle degree zoom scale opacity margin padding precision digit
  duration timeout ttl delay interval period frequency ms millis millisecond sec second minute hour day week month year night
  age date time timestamp at start end since until expiry expire deadline due when checkin checkout byte kb mb gb char character token line row col
  column index position pos step retry attempt iteration replica copy cpu memory capacity threshold temperature seed quality
  priority severity level rank rating star score point estimate progress version status state type mode flag active enabled
  disabled deleted archived done completed verified published visible hidden locked adults children infants guests
  passengers people baggage bag view like vote fps bpm brightness indent
  数量 个数 次数 人数 天数 页数 件数 页码 比例 折扣 长度 宽度 高度 大小 重量 时长 时间 日期 年龄 优先级 等级 评分 分数 状态 类型 库存 温度`);
/** These make a quantity of what follows, as in `num_users` and `is_admin`. */
const COUNTING = vocabulary('num number n count max min total per is has');
/** An amount stays one before these, as in `amount_to_pay`, and not before a noun, as in `credit_account`. */
const QUALIFYING = vocabulary('in per to of paid owed before after with without');
const IDS = vocabulary('id iid uid pid gid uuid guid 编号 账号 帐号 账户 单号 卡号 工号 号码 手机号');
const NUMBERED = vocabulary('number num no nr');

/** The keys of an object with such a name are parties, whatever they look like. */
const PARTY_MAPS =
  vocabulary(`role permission member user acl access grant share owner collaborator participant attendee recipient
  assignee reviewer payee split allocation 角色 权限 成员 用户`);
const FIELDS =
  vocabulary(`id value number no key code name title subject body text content message description summary comment note
  reason memo label tag category kind format language locale timezone zone currency iban bic account reference ref to from cc
  bcc sender recipient payee email mail phone mobile address street city region country zip postcode location url uri link
  host path file filename folder user username owner author assignee member role permission group team channel project repo
  branch issue ticket order customer product sku item parent source target query filter sort field property attribute option
  setting config param parameter data payload input variable metadata header accept agent authorization method action op
  color colour style theme font icon image select equal contain set and or not eq ne gt gte lt lte in
  名称 姓名 标题 内容 备注 描述 地址 电话 邮箱 收件人 币种`);

const PERSONAL_NUMBER =
  /passport|(?:credit|debit|bank|payment|id|identity)[ _-]?card|card[ _-]?(?:number|num|no)|(?<![a-z])(?:id|identity|identification)[ _-]?(?:number|no)|(?:national|tax|taxpayer|citizen)[ _-]?id|social[ _-]?security|(?<![a-z])ssn|driver'?s?[ _-]?licen[cs]e|身份证|证件号|护照|银行卡|信用卡|社保号|驾驶证/;

/** Its number says how much, how many or how, and so picks no record and no party. */
export const isQuantityName = memoize((name): boolean => {
  const words = wordsOf(name).map((word) => word.replace(/\d+$/, ''));
  const last = words.at(-1);
  if (IDS.is(last)) return false;
  if (words.length > 1 && COUNTING.is(words[0])) return true;
  return QUANTITIES.is(NUMBERED.is(last) ? words.at(-2) : last) || (AMOUNTS.is(words[0]) && QUALIFYING.is(words[1]));
});

export const isIdName = memoize((name) => IDS.is(wordsOf(name).at(-1)));

export const isAmountName = (name: string): boolean => isQuantityName(name) && AMOUNTS.isIn(name);

/** Whether a key that no schema declares reads as the name of a field, as `due_date` does and `mallory` does not. */
export function isFieldName(key: string, holder: string): boolean {
  const last = wordsOf(key).at(-1);
  return !PARTY_MAPS.is(wordsOf(holder).at(-1)) && (FIELDS.is(last) || isIdName(key) || isQuantityName(key));
}

/** A card's or an identity document's number after its name, in prose or JSON. The number is the first group. */
export const NAMED_PERSONAL_NUMBER = new RegExp(
  String.raw`(?:${PERSONAL_NUMBER.source})[ _-]?(?:number|num|no\.?|号码|号)?(?: is)?[\\"'*:=#：是为 ]{1,8}([a-z]{0,5}-?\d(?:[a-z\d]|[ -](?=\d)){5,30})`,
  'gi',
);
