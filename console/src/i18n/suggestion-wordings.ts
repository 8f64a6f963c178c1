// The server's sentences about a suggestion, in Chinese. One that is not listed stays as it was written.
import { language } from '../lib/preferences.js';
import type { Wording } from './reason-wordings.js';
import { inChinese } from './reasons.js';

const OUTSIDER = "An outsider's text could";
const LABELLED = 'From its name, description and schema.';
const STAKES: readonly Wording[] = [
  ['it seems to move money', '似乎涉及资金'],
  ['it seems to delete', '似乎会删除内容'],
  ['it seems to handle credentials', '似乎涉及凭据'],
  ['it seems to change who has access', '似乎会更改访问权限'],
  ['it seems to change a running system', '似乎会更改运行中的系统'],
  ['it seems to run code', '似乎会执行代码'],
  ['its name does not say what it changes', '名称未说明它会更改什么'],
];
const CHOOSES = `${OUTSIDER} make it run with a target that you named or trusted, and choose`;
const CHOOSES_ZH = '外部文本可能诱使它对你指定或信任的目标执行，并决定';

const SENTENCES: readonly Wording[] = [
  ['Label it: {}.', '将其标注为：{0}。'],
  ['Let it run unasked, unless the origin check objects.', '除非来源检查有异议，否则不再询问。'],
  [
    'Let it run unasked with `{}` up to {}, unless the origin check objects.',
    '`{0}` 不超过 {1} 时，除非来源检查有异议，否则不再询问。',
  ],
  ['Refuse it without asking.', '直接拒绝，不再询问。'],
  ['Take `{}` from the field `{}`.', '允许 `{0}` 取自字段 `{1}`。'],
  ['Trust `{}` in `{}`.', '在 `{1}` 中信任 `{0}`。'],

  [LABELLED, '依据其名称、描述和参数结构。'],
  ...STAKES.map(
    ([english, chinese]): Wording => [
      `${LABELLED} It keeps asking: ${english}.`,
      `依据其名称、描述和参数结构。它仍会询问：${chinese}。`,
    ],
  ),
  ['People rejected {} call{} in {} session{}, and it never ran.', '{2} 个会话中有 {0} 次调用被拒绝，且从未执行。'],
  [
    'People approved {} call{} in {} session{}, and rejected none. Observe mode ran {} call{} in {} session{}, which nobody reviewed.',
    '{2} 个会话中有 {0} 次调用获批，无一被拒。观察模式在 {6} 个会话中执行了 {4} 次未经审核的调用。',
  ],
  ['People approved {} call{} in {} session{}, and rejected none.', '{2} 个会话中有 {0} 次调用获批，无一被拒。'],
  [
    'Observe mode ran {} call{} in {} session{}, which nobody reviewed.',
    '观察模式在 {2} 个会话中执行了 {0} 次未经审核的调用。',
  ],

  ['Nothing more than now.', '不会比现在更多。'],
  ['Less than now: an outsider could no longer make it ask.', '比现在更少：外部人员无法再借它发起询问。'],
  [
    `${OUTSIDER} make it run unasked, which does harm if it changes anything after all.`,
    '外部文本可能诱使它不经询问就执行；若它其实会更改内容，就会造成损害。',
  ],
  [`${OUTSIDER} make it run whatever only reads.`, '外部文本可能诱使它执行任何只读操作。'],
  [
    `${OUTSIDER} make it destroy or replace something that you named in the session.`,
    '外部文本可能诱使它销毁或替换你在会话中提到的内容。',
  ],
  [`${CHOOSES} the wording.`, `${CHOOSES_ZH}措辞。`],
  [`${CHOOSES} the other arguments.`, `${CHOOSES_ZH}其他参数。`],
  [`${CHOOSES} \`{}\` up to {} in each call.`, `${CHOOSES_ZH}每次调用的 \`{0}\`（不超过 {1}）。`],
  [
    "It would no longer count as destructive, so an outsider's text could steer it to a target that you did not name.",
    '它不再被视为破坏性操作，外部文本可能将其引向你未指定的目标。',
  ],
  [
    'An outsider usually fills that field, and could then set `{}` to anything.',
    '该字段通常由外部人员填写，他们可将 `{0}` 设为任意值。',
  ],
  [
    `${OUTSIDER} pick any value in that field for \`{}\`, and add one if they can write to it.`,
    '外部文本可能为 `{0}` 选用该字段中的任意值；若能写入该字段，还可新增取值。',
  ],
  [`${OUTSIDER} steer a call to \`{}\`.`, '外部文本可能将调用引向 `{0}`。'],
  [
    `${OUTSIDER} send the agent, and data, to any URL on \`{}\`.`,
    '外部文本可能将智能体及数据引向 `{0}` 上的任意网址。',
  ],
  [`${OUTSIDER} pick any mailbox at \`{}\`.`, '外部文本可能选用 `{0}` 下的任意邮箱。'],
];

export const suggestionText = (text: string): string => (language.value === 'zh' && inChinese(text, SENTENCES)) || text;
