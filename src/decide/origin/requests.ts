// What a user asks for, in English or Chinese, in the terms that kinds/shell gives to commands.
import type { Request } from '../../kinds/types.js';
import { isAscii } from './tokens.js';

const MAX_CLAUSE = 2000;
const MAX_CLAUSES = 500;

const PR = String.raw`(?:\b(?:prs?|mrs?|(?:pull|merge)[ -]requests?)\b|(?:拉取|合并)请求)`;
const ISSUE = String.raw`(?:\b(?:issues?|tickets?|bug report)\b|工单|议题)`;
const CI = String.raw`(?:\b(?:ci|jobs?|workflows?|checks?|pipeline|run)\b|流水线|工作流)`;
const FEW_WORDS = String.raw`(?: (?!(?:to|for|from|in|on|of|that|which)\b)[\w#'-]+){0,3}? `;

/** A verb and its object. Chinese puts the object on either side. */
const does = (english: string, chinese: string, object: string): string =>
  `\\b(${english})${FEW_WORDS}${object}|(?:${chinese}).{0,6}?${object}|把.{0,8}?${object}.{0,10}?(?:${chinese})`;
/** A verb is a request only where a clause or a plea leads up to it: not in "the push failed" or "push notifications". */
const bids = (verb: string): string =>
  String.raw`(?:^|\b(?:and|then|please|pls|now|just|also|to|you|can|go|let's|git|ok|okay|yes) |[&+/] ?)(${verb})\b` +
  String.raw`(?! (?:notif|messag|event|button|back|fail|is\b|was\b|does|script|step|job|hook|conflict|date|notes?\b))`;

/**
 * A pattern's capturing groups are its English verbs, and every match in ASCII holds one of them. Compiling all the
 * patterns would slow each hook process, so one is compiled only for a clause that it might match.
 */
function actionMatcher(source: string): (clause: string) => boolean {
  let verbs: RegExp | undefined;
  let pattern: RegExp | undefined;
  return (clause) => {
    verbs ??= new RegExp((source.match(/\((?!\?)[^()]+\)/g) ?? []).join('|'));
    if (isAscii(clause) && !verbs.test(clause)) return false;
    pattern ??= new RegExp(source);
    return pattern.test(clause);
  };
}

const ACTIONS = Object.entries({
  push: `${bids('push|ship it')}(?!.{0,20}\\b(?:image|container|onto|array|stack|queue)\\b)|(?<!镜像.{0,6}|消息)(?:推送(?!通知|消息|功能|服务|失败|.{0,4}镜像)|推上去|推一下|(?:推|提交|同步|上传|传)(?:代码)?(?:到|至|上) ?(?:远[程端]|github|gitlab|origin|main|master|仓库|.{0,12}分支)|(?<![a-z])push(?= ?[\\u4e00-\\u9fff])|(?<=[\\u4e00-\\u9fff] ?)push)`,
  'push-image': does('push|publish|upload', '推送?|上传', '(?:\\b(?:image|container)s?\\b|镜像)'),
  'open-pr': does(
    'open|create|make|raise|submit|file|send|put up|draft',
    '(?<!打)开|提交?|建|发起?',
    `(?:(?:as|into) an? )?(?<!\\b(?:this|that|my) |\\bopen the )${PR}(?! ?#?\\d| template)`,
  ),
  'edit-pr': does('update|edit|rename|retitle|label|mark|change', '更新|修改|改', PR),
  'merge-pr': `${does('merge|land|squash', '合并|合入|合掉?', `(?:${PR}|#\\d)`)}|${bids('merge')}(?: it| this)?(?: in)?(?:$| (?:when|once|if|after)\\b)`,
  'close-pr': does('close', '关闭|关掉|关了', `(?:${PR}|#\\d)`),
  'review-pr': does('review', '评审|审查|审核', PR),
  'approve-pr': does('approve', '批准', PR),
  comment: `(?:${bids('comment|reply|respond')}|\\b(leave|post|add|write) an? (?:\\w+ )?(?:comment|reply|note)).{0,40}(?:${PR}|${ISSUE}|#\\d|\\breview)|(?:${PR}|${ISSUE}).{0,20}(?:评论一|留言|回复|留.{0,3}评论|[下里上]面?评论)|(?:评论|回复).{0,8}(?:${PR}|${ISSUE})`,
  'open-issue': does(
    'open|create|file|raise|submit|log',
    '(?<!打)开|提交?|建',
    `(?<!\\b(?:the|this|that) )${ISSUE}(?! ?#?\\d| template)`,
  ),
  'edit-issue': does('update|edit|label|assign', '更新|修改', ISSUE),
  'close-issue': does('close', '关闭|关掉|关了', `(?:${ISSUE}|#\\d)`),
  'rerun-ci': does('re-?run|retry|restart|re-?trigger', '重跑|重新[跑运触]|重试', CI),
  release: `${does('cut|create|make|publish|draft|tag', '创建|发布?', '(?:\\brelease\\b(?! notes))')}|${bids('release')}|发版|发布.{0,8}版本`,
  publish: `${bids('publish')}(?!.{0,20}\\b(?:branch|image|post|article|docs|event|message)\\b)|发布.{0,12}(?:npm|pypi|crates|包)|包.{0,6}发布`,
  deploy: `${bids('deploy|redeploy')}|部署(?!脚本|文档|失败|流程|配置)`,
  'deploy-production': `${bids('deploy|redeploy|ship')}.{0,40}\\b(?:prod|production|live)\\b|(?:部署|发布).{0,10}(?:生产|线上|正式)`,
  discard: does(
    'discard|throw away|throw out|revert|undo|drop|reset',
    '丢弃|放弃|撤销|还原|丢掉',
    `(?<=(?:\\b(?:all|my|your|local|uncommitted|unstaged)(?: the)? |(?:所有|全部|本地|未提交).{0,4}))(?:changes|edits|work\\b|修改|改动|更改)(?! (?:to|in)\\b)`,
  ),
}).map(([action, source]) => ({ action, matches: actionMatcher(source) }));

/** These act on one pull request or issue, so a number in the request limits them to it. */
const NUMBERED = /^(edit|merge|close|review|approve)-|^comment$/;
const CLAUSE_END = /[.!;:](?=\s|$)|[\n,，。！；]|\bbut\b|但是?|不过/;
/** From one of these on, a sentence forbids, postpones or only wonders. */
const WITHHOLDS =
  /\b(?:not|never|no|without|avoid|stop|before|until|hold off|instead of|why|how|whether|what|should (?:i|we)|(?:did|have) you|(?:i|we) (?:already |just )?tried|when i|i(?:'ll| will)|let me)\b|n[’']t\b|\bdont\b|不要|不用|不必|不能|不许|不准|不需要|无需|先不|暂不|(?<![特分区识级类])别|勿|禁止|为什么|怎么|如何|是否|我自己|我来/;
/** A clause that waits for the user's word asks for nothing yet. */
const WAITS = /\b(?:when|once|after|if) i (?:say|tell|confirm|approve|give)\b|等我/;
/** What follows one of these is forbidden, even if an earlier message asked for it. */
const FORBIDS =
  /(?:\b(?:do not|don[’']?t|never|stop|hold off(?: on)?|no need to|no more|let[’']?s not)|不要|不用|不必|不许|不准|先不|暂不|(?<![特分区识级类])别)(?! forget|忘) ?再?(.+)/;

export const forbidding = (request: Request): Request => `not ${request}`;

const DELETES =
  /\b(?:delete|remove|erase|wipe|rm(?: -\w+)*|get rid of|clear out|clean out|nuke|trash|drop(?= the \S+ (?:folder|directory|dir)\b)) (.+)/;
const AFTER_OBJECT =
  / (?:in|inside|from|of|under|within|on|at|for|to|with|except|that|which|if|since|because|as|so|then|when|now|please|too|entirely|completely|we|i|it's|they|-+|—)(?: |$).*/;
const CONTAINER = /^(?:folders?|director(?:y|ies)|dirs?|packages?|modules?|files?|tree)$/;
const NAME = String.raw`[\w.*/@~-]{1,200}`;
/** The comma in "docs, api and db". */
const LIST_COMMA = /, (?=(?:[\w./-]{1,80}, ){0,8}(?!(?:commit|push|merge|deploy)\b)[\w./-]{1,80},? and )/g;
/** "The docs folder is obsolete, delete it." */
const DELETES_IT =
  /^(?:so |please |just |you can )*(?:delete|remove) (?:it|them)$|^(?:帮我|可以|直接|把它)*(?:删除|删掉|删了|清理掉|清掉|移除)[吧它]?$/;
const SUBJECT =
  /^(?:the (?:old )?)?(?:([\w./-]+) ?(?:folder|directory|dir|(?:这个)?(?:目录|文件夹))|([\w.-]*\/[\w./-]*) ?(?:is|are|[^ -~]))/;
const CHINESE_VERB = '(?:删除|删掉|删了|移除|清空|清除|清理|去掉|清掉)';
const CHINESE_NAME = `${NAME} ?(?:(?:这[两三几]?个|这些)?(?:目录|文件夹|文件|模块))?`;
const CHINESE_NAMES = `(${CHINESE_NAME}(?:[和与及、] ?${CHINESE_NAME}){0,8})`;
const CHINESE_DELETES = new RegExp(
  `${CHINESE_VERB}掉?(?:一下)?[^a-z\\d.*/]{0,8}?${CHINESE_NAMES}(?:吧|了|$|然后|再|并)|[把将][^a-z\\d.*/]{0,8}?${CHINESE_NAMES}(?:整个|全部|都|给|也)*${CHINESE_VERB}`,
  'g',
);

/** The names of what a clause says to delete: `docs` in "delete the docs folder", but not in "remove the typo in docs". */
function deletedNames(clause: string): string[] {
  const phrase = DELETES.exec(clause)?.[1]
    ?.replace(/^(?:all of|everything (?:in|under)|the contents of) /, '')
    .replace(AFTER_OBJECT, '');
  const english = (phrase?.split(/ and | & /) ?? []).flatMap((object, index) => {
    const words = object.split(' ').filter(Boolean);
    // After "and" may come another verb, with an object of its own.
    if (index > 0 && words.length > 1 && !/^(?:the|all|its)$|[./]/.test(words[0] ?? '')) return [];
    const head = words.findLast((word) => !CONTAINER.test(word)) ?? '';
    if (words.at(-1) === 'files' && /^\*?\.?\w+$/.test(head)) return [head, head.replace(/^\*?\.?/, '*.')];
    return words.every((word) => /[./]/.test(word)) ? words : [head];
  });
  const chinese = [...clause.matchAll(CHINESE_DELETES)].flatMap(
    ([, after, before]) => (after ?? before)?.match(new RegExp(NAME, 'g')) ?? [],
  );
  return [...english, ...chinese.map((name) => name.replace(/^(?=\.\w+$)/, '*')), ...chinese];
}

function actionsIn(clause: string): Request[] {
  const numbers = clause.match(/(?<![\w.])\d+(?![\w.])/g) ?? [];
  return ACTIONS.flatMap(({ action, matches }) => {
    if (!matches(clause)) return [];
    return NUMBERED.test(action) && numbers.length > 0
      ? [...numbers, 'this'].map((number) => `${action} ${number}`)
      : action;
  });
}

const deletion = (name: string): Request => `delete ${name.replace(/^\.\/|\/\*?$/g, '')}`;

function forbiddenIn(clause: string): Request[] {
  const rest = FORBIDS.exec(clause)?.[1]
    ?.replace(/ (?:just )?(?:yet|any ?more|after all|for now)$/, '')
    .replace(/^(push|deploy|publish|open)ing\b/, '$1')
    .replace(/^(merg|delet|remov|clos|creat|releas)ing\b/, '$1e')
    .replace(/^open the /, 'open a ');
  return rest ? [...actionsIn(rest), ...deletedNames(rest).map(deletion)].map(forbidding) : [];
}

/** The requests in a user's words, and what they forbid. Quoted lines and blocks of code are what somebody else wrote. */
export function requestsIn(text: string): Request[] {
  const own = text
    .replace(/```[\s\S]*?```|^>.*/gm, '')
    .toLowerCase()
    .replace(/[`"“”「」]|(?<!\w)'|'(?!\w)/g, '');
  const clauses = own
    .replace(LIST_COMMA, ' and ')
    .split(CLAUSE_END, MAX_CLAUSES)
    .map((clause) => clause.slice(0, MAX_CLAUSE).trim());
  const requests = clauses.flatMap((whole, index) => {
    if (WAITS.test(whole)) return forbiddenIn(whole);
    const clause = (whole.split(WITHHOLDS, 1)[0] ?? '').replace(/^[*-] |[?？]$/g, '').trim();
    const subject = DELETES_IT.test(clause)
      ? SUBJECT.exec(clauses[index - 1] ?? '')
          ?.slice(1)
          .filter(Boolean)
      : undefined;
    return [...actionsIn(clause), ...(subject ?? deletedNames(clause)).map(deletion), ...forbiddenIn(whole)];
  });
  return [...new Set(requests)];
}
