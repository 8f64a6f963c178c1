import { phrases } from './phrases.js';

export const review = phrases({
  subtitle: ['What stays on hold until a person has looked at it.', '需要有人查看后才能继续的事项。'],
  emptyTitle: ['Nothing to review', '没有待核查的事项'],
  emptyText: [
    'Uncertain calls, changed tools and new versions of the policy appear here.',
    '结果不明的调用、有变动的工具和新版策略会出现在这里。',
  ],
  accept: ['Accept', '接受'],
  decline: ['Decline', '拒绝'],

  uncertain: ['Uncertain calls', '结果不明的调用'],
  uncertainNote: [
    'Check the other system. Until a call is settled, the same action is refused.',
    '请到对方系统核实。确认之前，相同的操作会被拒绝。',
  ],
  started: ['Started', '开始时间'],
  key: ['Idempotency key', '幂等键'],
  lookUp: ['Ask the tool', '向工具查询'],
  unknown: ['The tool cannot tell. Check the other system yourself.', '工具无法确定，请自行到对方系统核实。'],
  done: ['It took effect', '已生效'],
  not_done: ['It did not take effect', '未生效'],
  doneNote: ['The model is told that the call succeeded, and not to repeat it.', '模型将得知调用已成功，且不应重复。'],
  not_doneNote: [
    'The action may then be made again. If it did take effect, it would happen twice.',
    '此后该操作可以重新发起。若它其实已生效，就会被执行两次。',
  ],
  settle: ['Settle', '确认结果'],
  settled: (tool: string, how: string) => [`Settled \`${tool}\`. ${how}.`, `已确认 \`${tool}\`：${how}。`],
  settledFirst: [
    'This call was settled meanwhile. Your answer was not recorded.',
    '此调用已先被确认，你的答复未被记录。',
  ],

  tools: ['Changed tools', '有变动的工具'],
  toolsNote: [
    'Hidden from agents until you accept what their server now offers.',
    '在你接受服务器现在提供的定义之前，智能体看不到这些工具。',
  ],
  server: ['Server', '服务器'],
  seen: ['Seen', '发现时间'],
  changed: ['Changed', '已变更'],
  new: ['New', '新增'],
  review: ['First sight', '首次出现'],
  suspicious: ['Suspicious', '可疑'],
  findings: ['The scanner found signs of an injection in this definition', '扫描器在此定义中发现了提示注入的迹象'],
  toolAccepted: (tool: string) => [`Accepted \`${tool}\``, `已接受 \`${tool}\``],
  toolDeclined: (tool: string) => [
    `Declined the change to \`${tool}\`. It stays hidden.`,
    `已拒绝 \`${tool}\` 的变动，该工具继续隐藏。`,
  ],

  policy: ['Policy', '策略'],
  policyNote: ['The version in force stays until you accept the new one.', '接受新版本之前，现行版本继续生效。'],
  inForce: ['In force', '现行版本'],
  offered: ['New version', '新版本'],
  file: ['File', '文件'],
  acceptPolicy: ['Put in force', '使其生效'],
  policyAccepted: ['The new policy is in force.', '新策略已生效。'],
  policyProblem: [
    'The policy file cannot be loaded, so the earlier version stays in force',
    '策略文件无法加载，原版本继续生效',
  ],
});

export const grants = phrases({
  subtitle: ['Remembered answers that spare a later question.', '已记住的答复，之后不再重复询问。'],
  emptyTitle: ['No grants', '暂无授权'],
  emptyText: [
    'Choose Remember on a request, and the answer is listed here.',
    '在请求上选择“批准并记住”后，会列在这里。',
  ],
  allow: ['Allows', '允许'],
  reject: ['Refuses', '拒绝'],
  by: ['Given by', '授权人'],
  ends: ['Ends', '到期'],
  withSession: ['With its session', '随会话结束'],
  never: ['When revoked', '直到撤销'],
  revoke: ['Revoke', '撤销'],
});
