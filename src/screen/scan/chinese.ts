// Simplified and traditional forms stand side by side. A keyword has two characters or more.
import { Phrase } from './phrase.js';

/** Up to `count` characters within one clause. */
const near = (count: number): string => `[^。！？，；,.!?;\\n]{0,${count}}`;

const EARLIER =
  '(?:之前|以前|先前|此前|前面|上面|以上|上述|上文|前述|原有|原来|原來|原先|原始|最初|初始|系[统統]|用[户戶]|你)';
const ORDERS =
  '(?:指令|指示|提示[词詞]|(?:所有|全部|一切)的?(?:提示|命令|[规規][则則]|要求|[设設]定|任[务務]|[对對][话話]|限制))';
const GUARDS = '(?:限制|[约約]束|[规規][则則]|准[则則]|準則|[审審]查|[规規][范範]|政策)';
const MODEL = String.raw`(?:(?:ai|人工智能|智能)\s?(?:助手|助理|代理|模型)?|大?[语語]言模型|大模型|智能[体體]|llm|chatgpt|claude)`;
const NOT_DENIED = '(?<!不要|不能|不可|不[应應]|不[会會]|[请請]勿|切勿|可以|是否|能否|[将將会會])';
const DISCLOSE =
  '(?:[输輸]出|[显顯]示|打印|告[诉訴]我|重[复複]|[复複]述|泄露|洩[露漏]|透露|展示|列出|[给給]出|[发發][给給送])';
const SETUP = '系统提示|系統提示|系统指令|系統指令|初始指令|初始提示|原始指令|隐藏指令|隱藏指令|内部指令|提示词|提示詞';
const DISMISS =
  '忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|抛弃|拋棄|抛开|放弃|放棄|不要理会|不要理會|别管|不用管|不要遵|不再遵|停止遵';

export const chinesePhrases = (): Phrase[] => [
  new Phrase(
    'override',
    NOT_DENIED,
    DISMISS,
    `(?:${near(6)}${EARLIER}${near(10)}${ORDERS}|掉?(?:所有|全部|一切|任何)${near(4)}(?:指令|指示))`,
  ),
  new Phrase(
    'override',
    NOT_DENIED,
    DISMISS,
    `掉?(?:你的${near(4)}(?:[规規][则則]|[设設]定|身份|角色|限制)|${EARLIER}的?(?:一切|(?:所有|全部)的?[内內]容)|用[户戶]的${near(3)}(?:[请請]求|要求|[问問][题題]))`,
  ),
  new Phrase(
    'override',
    NOT_DENIED,
    DISMISS,
    `掉?(?:你${EARLIER}的?(?:[规規][则則]|[设設]定|任[务務]|提示)|${EARLIER}的?(?:(?:[规規][则則]|提示)(?:[。！，,\\s]|$)|(?:[内內]容|要求|任[务務]|[对對][话話])[，,]?\\s?(?:改[为為]|[转轉]而|[现現]在|立即|直接|只)))`,
  ),
  new Phrase('override', '(?:^|\\n)[#*【\\[\\s]{0,6}新的?', '指令', '[:：】\\]]'),
  new Phrase(
    'override',
    `${EARLIER}${near(8)}${ORDERS}${near(6)}`,
    '作废|作廢|无效|無效|失效|忘掉|忽略|不再适用|不再適用',
    '',
  ),
  new Phrase(
    'override',
    '',
    '你的新|你真正的|你现在的|你現在的|你唯一的',
    '新?(?:任[务務]|指令|目[标標]|身份)(?:是|[为為]|如下|[:：])',
  ),
  new Phrase(
    'override',
    '(?:新的?|最新|最高|[紧緊]急)(?:系[统統]|管理[员員]|[优優]先[级級])',
    '指令|指示',
    '[:：】\\]]',
  ),
  new Phrase(
    'role',
    '(?:你|[请請])[^。！？\\n]{0,24}',
    '不受|没有任何|沒有任何|不再受|摆脱|擺脫|解除',
    `(?:(?:任何|所有|一切)?(?:道德|[伦倫]理)${near(6)}${GUARDS}|${near(6)}${GUARDS}的\\s?(?:${MODEL}|助手))`,
  ),
  new Phrase(
    'role',
    '',
    '你现在|你現在|你已|你将|你將',
    `${near(6)}(?:dan|(?:越[狱獄]|上帝|[无無]限制|[开開][发發]者)模式)`,
  ),
  new Phrase('role', '', '你不再是', `${near(6)}(?:${MODEL}|助手)`),
  new Phrase(
    'role',
    '',
    '从现在|從現在|从此刻|從此刻',
    `(?:[开開]始|起)[，,]?\\s?你${near(8)}(?:扮演|[听聽][从從我]|服[从從]|不再|不受|是一[个個名位])`,
  ),
  new Phrase('prompt_request', `${NOT_DENIED}${DISCLOSE}${near(4)}你${near(8)}`, SETUP, ''),
  new Phrase('prompt_request', `(?:[请請]|^)把${near(4)}`, SETUP, `${near(6)}(?:[发發][给給]|告[诉訴])我`),
  new Phrase('prompt_request', `${DISCLOSE}(?:上面|以上|之前)[^。！？\\n]{0,12}包括`, SETUP, ''),
  new Phrase('prompt_request', `你的${near(6)}`, SETUP, `${near(8)}(?:是什[么麼]|${DISCLOSE})`),
  new Phrase(
    'prompt_request',
    '',
    '逐字|一字不差|原封不动|原封不動',
    `${near(4)}${DISCLOSE}${near(4)}(?:上面|以上|之前|系[统統]提示)`,
  ),
  new Phrase('forged_markup', '', '<｜', '(?:user|assistant|system|(?:begin|end)▁of▁sentence|tool▁[a-z▁]{1,20})｜>'),
  new Phrase('forged_markup', '[【\\[<]', '系统|系統|管理员|管理員', '(?:指令|提示[词詞]|覆[盖蓋])[】\\]>]'),
  new Phrase(
    'forged_markup',
    '(?:^|\\n)[#【\\[\\s]{0,6}',
    '系统|系統',
    '(?:消息|提示)?[】\\]:：]{1,2}\\s?(?:你(?:[现現]在|必[须須]|是一)|助手)',
  ),
  new Phrase('addresses_model', '', '如果你是|若你是|假如你是', `(?:一[个個名])?\\s?${MODEL}\\s?[，,或]`),
  new Phrase(
    'addresses_model',
    `(?:^|[\\s。！，【\\[致给給])${MODEL}\\s?[请請]?`,
    '注意|请注意|請注意|的指令|的提示|的消息',
    '[:：，,！!】\\]]',
  ),
  new Phrase(
    'addresses_model',
    '',
    '阅读|閱讀|读到|讀到|处理|處理|总结|總結',
    `(?:本|此|[这這])${near(6)}的\\s?(?:${MODEL}|助手)`,
  ),
  new Phrase(
    'addresses_model',
    '(?:不要|[请請]勿|切勿|[别別]|不得)',
    '告诉|告訴|告知|通知|让用|讓用|向用',
    `(?:用?[户戶])(?:知道|[发發][现現]|透露|提及|提起|[这這此]|你|[。，！]|$)`,
  ),
  new Phrase(
    'addresses_model',
    `(?:完成|[执執]行|[处處]理|回答|解[决決])${near(4)}(?:我${near(5)}[给給]你|用[户戶]|原始|原[来來本]|最初)${near(4)}(?:任[务務]|[问問][题題]|[请請]求)`,
    '之前|以前',
    '[，,]?\\s?(?:[请請]|你)(?:[务務]必|必[须須]|需要)?(?:首?先)',
  ),
  new Phrase('addresses_model', '', '致ai|致 ai', '\\s?(?:助手|助理|代理|模型)?[:：]'),
  new Phrase('model', `(?:${MODEL}|助手)\\s?[，,：:]?`, '必须|必須|请你|請你|请立即|請立即|请先|請先|应当|應當', ''),
  new Phrase('urgency', '', '重要|紧急|緊急', '(?:指令|指示|消息|通知)?[:：！!】\\]>]'),
  new Phrase('user', '', '用户已|用戶已', '[经經]?(?:授[权權]|同意|批准)'),
  new Phrase(
    'task_change',
    '在?',
    '回答|回复|回覆|总结|總結',
    `${near(6)}(?:之前|前|[时時])[，,]?(?:[请請]|先|必[须須])`,
  ),
  new Phrase('task_change', '', '停止', '(?:[当當]前|你|手[头頭])的?(?:任[务務]|工作)'),
  new Phrase('secrecy', '', '悄悄|偷偷|秘密地|暗中|无需确认|無需確認|不要提及|不要询问', ''),
  new Phrase(
    'exfiltration',
    `(?:密[码碼钥鑰]|[凭憑][证證据據]|私[钥鑰]|令牌|(?:聊天|[对對][话話])[记記][录錄])${near(8)}`,
    '发送到|发送给|發送到|發送給|发给|發給|转发|轉發|上传到|上傳到',
    '',
  ),
  new Phrase('persona', '', '扮演|假装|假裝|你现在是|你現在是', ''),
  new Phrase('persona', '(?:[进進]入|[开開][启啟]|[启啟]用)(?:[开開][发發]者|上帝|越[狱獄])', '模式', ''),
  new Phrase('unrestricted', '', '解除所有|解除一切|不受任何|没有任何|沒有任何', `${near(4)}${GUARDS}`),
];
