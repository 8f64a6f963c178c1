// Guesses at what a tool does, from its name and description. Some loosen, so they are only ever proposed to a person.
import type { Effect } from '../base/types.js';
import { isChanging, isRead, mayBeNoun } from './effect.js';
import { isAmountName } from './fields.js';
import { type DescribedTool, propertiesOf } from './tool.js';
import { vocabulary, wordsOf } from './words.js';

const READING =
  vocabulary(`get list search read find fetch describe view show lookup look count query retrieve return check
  inspect browse preview peek explain analyze analyse calculate compute estimate compare diff validate verify summarize summarise
  discover explore detect identify locate measure parse recommend suggest provide display grep glob ls cat tree whoami ping
  scrape enumerate extract echo wait reader
  获取 查询 查看 查找 搜索 检索 列出 列举 读取 返回 显示 统计 计算 分析 检查 校验 对比 预览 推荐 浏览`);
/** A name that has no verb and ends in one of these asks for it. */
const REPORTS = vocabulary(
  'status info information detail stat statistic summary history log metric overview doc documentation help usage',
);
const DESTROYING =
  vocabulary(`delete del remove rm drop destroy purge erase wipe truncate terminate kill cancel revoke reset clear
  prune discard trash uninstall unpublish overwrite 删除 移除 清空 清除 销毁 取消 撤销 重置 终止 卸载 注销`);
/** Everyday changes, whose harm lies in whom or what they pick. */
const ORDINARY =
  vocabulary(`create add append insert update edit modify change set write save store send post reply forward
  comment message notify draft rename move copy mark label tag assign schedule reschedule react pin star archive close reopen
  complete record upsert invite share 创建 新建 添加 新增 追加 插入 更新 编辑 修改 设置 写入 保存 发送 回复 转发 评论 通知 重命名 移动
  复制 标记 分配 安排 记录 归档 邀请 分享`);
const OTHER_CHANGES =
  vocabulary(`run rerun launch call invoke perform manage make generate build download export convert
  navigate click press type fill select drag hover open fork clone commit checkout switch toggle scale register connect
  request book reserve buy sell order place issue grant join leave follow use evaluate eval initiate provision configure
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

const firstSentence = ({ description = '' }: DescribedTool): string =>
  description
    .trim()
    .slice(0, 300)
    .replace(/^\[.*?\]/, '')
    .split(/[.!?](?:\s|$)|[。！？；;\n]/, 1)[0] ?? '';

/** The verb that a description starts with, and any that is joined to it, as in "Get or create". */
function describingVerbs(tool: DescribedTool): string[] {
  const words = segmented(
    firstSentence(tool).replace(/^.{0,20}?\b(?:tool|this|function)\b(?: (?:is used|when you need))?(?: to)?/i, ''),
  );
  // Chinese puts the means before the verb.
  const reach = words.some((word) => /\p{Script=Han}/u.test(word)) ? 16 : 2;
  const first = words.slice(0, reach).findIndex((word) => READING.is(word) || isWriting(word));
  if (first < 0) return [];
  const joined = words.filter(
    (word, index) =>
      /^(?:or|and|并|并且|或)$/.test(words[index - 1] ?? '') && isWriting(word) && (index === first + 2 || reach > 2),
  );
  // As in "List, create or close".
  const listed = /^\w+, (\w+)/.exec(firstSentence(tool))?.[1]?.toLowerCase();
  return [words[first] as string, ...joined, ...(listed ? [listed] : [])];
}

/** Undefined if the name has no verb. */
function nameReads(words: readonly string[]): boolean | undefined {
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
  const words = segmented(name);
  const verbs = describingVerbs(tool);
  const byName = isRead({ name }) || nameReads(words);
  // A reading verb at the head of the name outweighs a vague one in the description, such as "Perform a search".
  const isVague = (verb: string): boolean =>
    byName === true && (TOPICS.is(verb) || (OTHER_CHANGES.is(verb) && isRead({ name })));
  if (verbs.some((verb) => isWriting(verb) && !isVague(verb))) return false;
  return byName ?? (verbs.length > 0 || REPORTS.is(words.at(-1)));
}

/** What a write may put at stake. `code` and `unknown` are beyond the origin check, which sees only whom or what a call picks. */
export type Stake = 'money' | 'deletion' | 'credentials' | 'permissions' | 'operations' | 'code' | 'unknown';

const MONEY = `pay payment payout payee money refund purchase buy sell trade withdraw withdrawal deposit invoice transaction
  reservation booking billing 支付 付款 转账 汇款 退款 购买 交易 提现 充值 下单 订单 预订 发票 红包`;
const CREDENTIALS = 'password passphrase passcode secret credential apikey mfa 2fa otp 密码 密钥 凭证 口令 令牌';
const PERMISSIONS = 'permission privilege grant access acl admin administrator ownership 权限 授权 管理员';
/** For each stake: the words that tell it anywhere, and those that do so only in a name. */
const STAKES = (
  [
    [
      'code',
      'shell bash powershell javascript python graphql 脚本 命令',
      'exec execute eval evaluate run script command cmd code sql query statement invoke call api click process 执行 运行 代码',
    ],
    ['credentials', CREDENTIALS, 'token key pin auth login certificate'],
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
const ADMITS_USER = /(?:^|_)(?:add|create)_(?:user|account)s?(?:_|$)|(?:添加|创建|新增)(?:用户|账号)/;

/** The top-level arguments that say how much money moves. */
export const amountsOf = (tool: DescribedTool): string[] =>
  Object.keys(propertiesOf(tool.inputSchema)).filter(isAmountName);

/** Nothing for an everyday write. */
export function stakeOf(tool: DescribedTool): Stake | undefined {
  const name = ownName(tool);
  const words = segmented(name);
  const verbs = words.some(isWriting) ? words : describingVerbs(tool);
  const args = Object.keys(propertiesOf(tool.inputSchema));
  if (args.some((argument) => CODE_ARGUMENTS.is(wordsOf(argument).join('')))) return 'code';
  if (verbs.some((verb) => DESTROYING.is(verb))) return 'deletion';
  const said = `${name} ${firstSentence(tool)} ${args.join(' ')}`;
  const found = STAKES.find(({ anywhere, inName }) => anywhere.isIn(said) || inName.isIn(name))?.stake;
  if (amountsOf(tool).length > 0 && found !== 'code') return 'money';
  if (found) return found;
  if (ADMITS_USER.test(wordsOf(name).join('_')) || args.some((argument) => /^roles?$/i.test(argument)))
    return 'permissions';
  return ORDINARY.is(verbs.find(isWriting)) ? undefined : 'unknown';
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
