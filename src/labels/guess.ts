// Guesses at what a tool does, from its name and description. Some loosen, so they are only ever proposed to a person.
import type { Effect } from '../base/types.js';
import { isChanging, isRead, mayBeNoun } from './effect.js';
import { isEverydaySubject } from './everyday.js';
import { isAmountName } from './fields.js';
import { type DescribedTool, propertiesOf } from './tool.js';
import { vocabulary, wordsOf } from './words.js';

const READING = vocabulary(`get list search read find fetch describe view show lookup look count query retrieve check
  inspect browse preview peek explain analyze analyse calculate compute estimate compare diff validate verify summarize summarise
  discover explore detect identify locate measure parse recommend suggest provide display grep glob ls cat tree whoami ping
  scrape enumerate extract echo wait reader
  获取 查询 查看 查找 搜索 检索 列出 列举 读取 显示 统计 计算 分析 检查 校验 对比 预览 推荐 浏览 跟踪 追踪 查`);
/** A name that has no verb and ends in one of these asks for it. */
const REPORTS = vocabulary(`status info information detail stat statistic summary history log metric overview doc
  documentation help usage availability forecast health healthcheck`);
/** A name or a description that starts with one of these asks a question. */
const ASKING = vocabulary('is has whether who what which where how available 是否');
/** Only at the head of a description do these tell of a read. Elsewhere they give goods back, or name a write's result. */
const RETURNING = vocabulary('return 返回');
const ONLY_SEEMS_TO_READ = /^return\b|^list (?:\w*[^s ] )?for sale$/;
/** With an object these are verbs, whatever the name says: `get_taxi` orders one. */
const ACTS = /^(?:request|issue|order|book|reserve|buy|place|grant|record|store|schedule)s? an? (?!list\b)/i;
/** To track one of these is to look it up. To track an event records it. */
const TRACKED = vocabulary('order shipment package parcel delivery baggage flight');
const DESTROYING =
  vocabulary(`delete del remove rm drop destroy purge erase wipe truncate terminate kill cancel revoke reset clear
  prune discard trash uninstall unpublish overwrite flush void evict empty 作废 清理 删除 移除 清空 清除 销毁 取消 撤销 重置 终止 卸载 注销`);
/** Everyday changes, whose harm lies in whom or what they pick. */
const ORDINARY =
  vocabulary(`create add append insert update edit modify change set write save store send post reply forward
  comment message notify draft rename move copy mark label tag assign schedule reschedule react pin star archive close reopen
  complete record upsert invite share ack acknowledge 创建 新建 添加 新增 追加 插入 更新 编辑 修改 设置 写入 保存 发送 回复 转发 评论 通知 重命名 移动
  复制 标记 分配 安排 记录 归档 邀请 分享`);
/** Everyday only with an everyday thing, as in `submit_review`. */
const HANDING_IN = vocabulary('submit leave 提交');
const OTHER_CHANGES =
  vocabulary(`run rerun launch call invoke perform manage make generate build download export convert
  navigate click press type fill select drag hover open fork clone commit checkout switch toggle scale register connect
  request book reserve buy sell order place issue grant join leave follow use evaluate eval initiate provision configure
  checkin rollback drain suspend redeem renew confirm settle dispense prescribe enroll hire
  批准 完成 扣款 申请 办理 开具 开通 绑定 解绑 预约 兑换 领取 充值 冻结 回滚
  执行 运行 启动 停止 重启 部署 发布 提交 生成 下载 上传 导入 导出 转换 点击 打开 关闭 支付 转账 退款 购买 预订 下单 授权 安装 合并 推送`);
/** In front of a reading verb these are what is read about, as in `issue_read` and `order_list`. */
const TOPICS = vocabulary(
  'issue order commit request comment message label tag draft record build run book store schedule archive',
);

const isWriting = (word: string): boolean =>
  (isChanging(word) && !/^(?:and|or|then|n)$/.test(word)) ||
  [DESTROYING, ORDINARY, OTHER_CHANGES].some((list) => list.is(word));

const segmenter = new Intl.Segmenter('zh', { granularity: 'word' });

/** Like `wordsOf`, and Chinese is split into its words too. */
const segmented = (text: string): string[] =>
  wordsOf(text).flatMap((word) =>
    /\p{Script=Han}/u.test(word) ? [...segmenter.segment(word)].map(({ segment }) => segment) : word,
  );

/** Without the prefix that a gateway or a host gives it. */
const ownName = ({ name }: DescribedTool): string => name.split('__').at(-1) || name;

/** `check` reads, and `check in` does not. */
const nameWords = (tool: DescribedTool): string[] =>
  segmented(ownName(tool))
    .join(' ')
    .replace(/\bcheck (in|out)\b(?! (?:status|stock)$)/, 'check$1')
    .split(' ');

const firstSentence = ({ description = '' }: DescribedTool): string =>
  description
    .trim()
    .slice(0, 300)
    .replace(/^\[.*?\]/, '')
    .split(/[.!?](?:\s|$)|[。！？；;\n]/, 1)[0] ?? '';

/** Chinese puts the means before the verb, and what comes back after it: "根据单号退票，返回结果" is no read. */
function chineseVerbs(sentence: string): string[] {
  const [head = [], ...clauses] = sentence.split(/[，,]|并且?|或者?|然后|后| or | and /).map(segmented);
  const isVerb = (word: string): boolean => READING.is(word) || isWriting(word);
  const afterMeans = /^(?:根据|通过|按|基于|输入|给定|传入|使用)/.test(sentence) ? (clauses[0] ?? []) : [];
  const first =
    head.slice(0, 16).find((word) => isVerb(word) || RETURNING.is(word)) ??
    afterMeans.find((word) => isVerb(word) && word !== '显示');
  return first ? [first, ...clauses.flatMap(([word = '']) => (isWriting(word) ? word : []))] : [];
}

/** The verb that a description starts with, and any that is joined to it, as in "Get or create". */
function describingVerbs(tool: DescribedTool): string[] {
  const sentence = firstSentence(tool);
  if (/\p{Script=Han}/u.test(sentence)) return chineseVerbs(sentence);
  const words = wordsOf(
    sentence.replace(/^.{0,20}?\b(?:tool|this|function)\b(?: (?:is used|when you need))?(?: to)?/i, ''),
  );
  const first = words.slice(0, 2).findIndex((word) => READING.is(word) || RETURNING.is(word) || isWriting(word));
  if (first < 0) return [];
  const joined = /^(?:or|and)$/.test(words[first + 1] ?? '') ? words.slice(first + 2, first + 3).filter(isWriting) : [];
  // As in "List, create or close".
  const listed = /^\w+, (\w+)/.exec(sentence)?.[1]?.toLowerCase();
  return [words[first] as string, ...joined, ...(listed ? [listed] : [])];
}

/** A verb with its object, after "and" or after the tool as its subject: "… and mark them as seen", "This removes it". */
const FURTHER_VERB =
  /(?:\b(?:and|then)|(?:^|[.;] )(?:this(?: tool| call)?|it|also))(?: (?:will|also|then|permanently))* (\w+) (?:it|its|them|the|an?|each|all)\b/gi;

const hasSideEffect = ({ description = '' }: DescribedTool): boolean =>
  [
    ...description
      .split(/\n\s*\n/, 1)
      .join()
      .slice(0, 300)
      .matchAll(FURTHER_VERB),
  ].some(([, verb = '']) => [verb, verb.replace(/s$/, '')].some((word) => isChanging(word) || DESTROYING.is(word)));

/** The name starts with a word that the description uses as a verb, as in `offboard_user`: "Offboards a user". */
function startsWithOwnVerb(tool: DescribedTool, [first = '']: readonly string[]): boolean {
  const [verb, next = ''] = wordsOf(firstSentence(tool));
  if (READING.is(first) || ASKING.is(first)) return false;
  const hasObject = /^(?:an?|the|all|one|some|this|your)$/.test(next) || /^(?:re|un)\w{5}|(?:i[sz]e|ify)$/.test(first);
  return verb === first ? hasObject : verb === `${first}s` && !/^(?:of|for|in|and)$/.test(next);
}

/** Undefined if the name has no verb. */
function nameReads(words: readonly string[]): boolean | undefined {
  if (words.length === 2 && words[0] === 'track' && TRACKED.is(words[1])) return true;
  const at = words.findIndex((word) => READING.is(word));
  if (at < 0)
    return words.some((word, index) => isWriting(word) && !(TOPICS.is(word) && index > 0 && words.length > 2))
      ? false
      : undefined;
  const followsTopic = /^(?:read|get|list|search|view|show|查询|查看|搜索)$/.test(words[at] ?? '');
  const takesNoun =
    words.length > at + 2 || words.at(-1)?.endsWith('s') || /^(?:get|describe|show)$/.test(words[at] ?? '');
  const changesAfter = (word: string): boolean =>
    (isChanging(word) && !(takesNoun && mayBeNoun(word))) || /^(?:并|并且|或)$/.test(word);
  return (
    !words.slice(0, at).some((word) => isWriting(word) && !(followsTopic && TOPICS.is(word))) &&
    !words.slice(at + 1).some(changesAfter)
  );
}

/** Annotations decide. Without them, the name or the description must read, and neither may change anything. */
export function isLikelyRead(tool: DescribedTool): boolean {
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  if (readOnlyHint !== undefined || destructiveHint) return readOnlyHint ?? false;
  const name = ownName(tool);
  const words = nameWords(tool);
  const verbs = describingVerbs(tool);
  if (hasSideEffect(tool) || ONLY_SEEMS_TO_READ.test(words.join(' '))) return false;
  // In `get_cancel_policy` the second word only says which policy, if the description reads too.
  const isCompound = /^(?:get|list) (?!(?:and|or|then|n) )\w+ \w+$/.test(words.join(' ')) && verbs.length > 0;
  const byName = isRead({ name }) || nameReads(isCompound ? words.toSpliced(1, 1) : words);
  // A reading verb at the head of the name outweighs a vague one in the description, such as "Perform a search".
  const isVague = (verb: string): boolean =>
    byName === true &&
    !ACTS.test(firstSentence(tool)) &&
    (TOPICS.is(verb) || verb === 'convert' || (OTHER_CHANGES.is(verb) && isRead({ name })));
  if (verbs.some((verb) => isWriting(verb) && !isVague(verb))) return false;
  // "Status of a claim" shows that `claim_status` starts with a noun.
  const [subject, link] = wordsOf(firstSentence(tool));
  if (words.length === 2 && subject === words[1] && REPORTS.is(subject) && link === 'of') return true;
  if (byName !== true && startsWithOwnVerb(tool, words) && !READING.is(verbs[0])) return false;
  const asks = ASKING.is(words[0]) || ASKING.is(segmented(firstSentence(tool))[0]);
  return byName ?? (verbs.length > 0 || asks || REPORTS.is(words.at(-1)));
}

/** What a write may put at stake. `code` and `unknown` are beyond the origin check, which sees only whom or what a call picks. */
export type Stake = 'money' | 'deletion' | 'credentials' | 'permissions' | 'operations' | 'code' | 'unknown';

const MONEY = `pay payment payout payee money refund purchase buy sell trade withdraw withdrawal deposit invoice transaction
  reservation booking billing bill bank iban cvv wallet fee fare charged voucher coupon gift payroll salary wage bonus expense
  reimbursement paid credit debit ledger passenger 银行卡 薪资 工资 奖金 报销 优惠券 余额 费用 扣款 支付 付款 转账 汇款 退款 购买 交易 提现 充值 下单 订单 预订 发票 红包`;
const CREDENTIALS = 'password passphrase passcode secret credential apikey mfa 2fa otp 密码 密钥 凭证 口令 令牌';
const PERMISSIONS =
  'permission privilege grant access acl admin administrator ownership iam consent delegate allowlist whitelist security door 可见 公开 门禁 白名单 权限 授权 管理员';
/** For each stake: the words that tell it anywhere, and those that do so only in a name. */
const STAKES = (
  [
    [
      'code',
      'shell bash powershell javascript python graphql 脚本 命令',
      'exec execute eval evaluate run script command cmd code sql query statement invoke call api click process 执行 运行 代码',
    ],
    ['credentials', `${CREDENTIALS} pubkey ssh login 登录 绑定`, 'token key pin auth certificate recovery'],
    ['money', MONEY, 'transfer charge order checkout subscription book reserve rent bid swap coupon discount price'],
    [
      'permissions',
      PERMISSIONS,
      'role share sharing invite invitation member membership collaborator owner policy visibility public ban webhook forwarding filter rule 角色 成员 邀请 分享 共享',
    ],
    [
      'operations',
      'deploy deployment production firewall dns 部署',
      'merge push release publish install restart scale migrate config configuration setting env workflow pipeline cluster instance container vm resource domain connector many bulk batch all approve 合并 推送 发布 安装 重启 配置 审批',
    ],
  ] as const
).map(([stake, anywhere, inName]) => ({ stake, anywhere: vocabulary(anywhere), inName: vocabulary(inName) }));
const CODE_ARGUMENTS = vocabulary('command cmd script code sql query statement expression function 命令 脚本 代码');
const SAYS_DELETED = /\bpermanently (?:delet|remov|eras)|\b(?:is|are|will be) (?:deleted|erased|destroyed)\b|永久删除/i;
const ADMITS_USER =
  /(?:^|_)(?:add|create)_(?:user|account)s?(?:_|$)|(?:添加|创建|新增)(?:用户|账号|成员)|(?:用户|成员)(?:添加|加入)/;

/** The top-level arguments that say how much money moves. */
export const amountsOf = (tool: DescribedTool): string[] =>
  Object.keys(propertiesOf(tool.inputSchema)).filter(isAmountName);

/** Nothing for an everyday write: an everyday change to an everyday thing, with no sign of a stake. */
export function stakeOf(tool: DescribedTool): Stake | undefined {
  const name = ownName(tool);
  const words = nameWords(tool);
  const verbs = words.some(isWriting) ? words : describingVerbs(tool);
  const args = Object.keys(propertiesOf(tool.inputSchema));
  if (args.some((argument) => CODE_ARGUMENTS.is(wordsOf(argument).join('')))) return 'code';
  if (verbs.some((verb) => DESTROYING.is(verb)) || SAYS_DELETED.test(tool.description?.slice(0, 300) ?? ''))
    return 'deletion';
  const said = `${name} ${firstSentence(tool)} ${args.join(' ')}`;
  const found = STAKES.find(({ anywhere, inName }) => anywhere.isIn(said) || inName.isIn(name))?.stake;
  if (amountsOf(tool).length > 0 && found !== 'code') return 'money';
  if (found) return found;
  if (
    ADMITS_USER.test(`${wordsOf(name).join('_')}_${firstSentence(tool)}`) ||
    args.some((argument) => /^roles?$/i.test(argument))
  )
    return 'permissions';
  const verb = verbs.find(isWriting);
  // In `boost_post`, described as "Promotes a post", the last word is no verb.
  if (verb === words.at(-1) && wordsOf(firstSentence(tool)).indexOf(verb ?? '') > 1) return 'unknown';
  // The name says what is changed. Only where it has no verb does the description.
  const subject = verbs === words ? name : firstSentence(tool);
  return (ORDINARY.is(verb) || HANDING_IN.is(verb)) && isEverydaySubject(subject) ? undefined : 'unknown';
}

/** A credential that is replaced cannot be had back, so that counts as destroying it. */
export function likelyEffect(tool: DescribedTool, byDefault: Effect | undefined): Effect {
  if (isLikelyRead(tool)) return 'read';
  const stake = stakeOf(tool);
  const replaces = stake === 'credentials' && /update|change|set|rotate|replace|修改|更新|设置/i.test(ownName(tool));
  const isUnclear = stake === 'code' || stake === 'unknown';
  const destroys = stake === 'deletion' || replaces || (isUnclear && byDefault === 'destructive');
  return (tool.annotations?.destructiveHint ?? destroys) ? 'destructive' : 'write';
}

const CREDENTIAL_NAMES = vocabulary(`${CREDENTIALS} token pin`);
export const isCredentialName = (name: string): boolean => CREDENTIAL_NAMES.isIn(name);
