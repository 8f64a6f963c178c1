import { phrases, plural } from './phrases.js';

export const inbox = phrases({
  view: ['Requests to show', '显示哪些请求'],
  waiting: ['Waiting', '待审批'],
  all: ['All', '全部'],
  filter: ['Filter requests', '筛选请求'],
  requests: ['Requests', '请求列表'],
  noMatch: ['No request matches.', '没有匹配的请求。'],
  emptyTitle: ['Nothing is waiting', '没有待审批的请求'],
  emptyText: [
    'When an agent needs your approval, its request appears here at once.',
    '智能体需要批准时，请求会立即出现在这里。',
  ],
  none: ['No requests yet', '暂无请求'],
  noneText: ['Closed requests are kept for seven days.', '已结束的请求保留七天。'],
  left: (span: string) => [`${span} left`, `剩余 ${span}`],
  moreBelow: ['More below', '下方还有内容'],
  asked: ['Asked', '发起时间'],
  source: ['Source', '来源'],
  why: ['Why it asks', '为何需要审批'],
  arguments: ['Arguments', '参数'],
  exact: ['Exactly what will run', '将按此原样执行'],
  redacted: ['As the log keeps them, redacted', '日志中保留的脱敏版本'],
  noArguments: ['The call has no arguments.', '此调用没有参数。'],
  facts: ['Facts', '业务信息'],
  factsNote: ['Looked up by the gate, not told by the model', '由网关查得，并非模型所述'],
  change: ['Change', '变更'],
  files: ['Files affected', '受影响的文件'],
  fileTotals: (count: number, size: string) => [`${plural(count, 'file')}, ${size}`, `${count} 个文件，共 ${size}`],
  moreFiles: (count: number) => [`and ${plural(count, 'more file')}`, `另有 ${count} 个文件`],
  undoable: ['Can be undone', '可撤销'],
  notUndoable: ['Cannot be undone', '不可撤销'],
  rationale: ['What the model says', '模型的说法'],
  unverified: ['Unverified: it may have been misled', '未经核实，模型可能已被误导'],
  suspect: ['Suspect value', '可疑值'],
  approvedOf: (given: number, needed: number) => [`${given} of ${needed} approved`, `已批准 ${given}/${needed}`],
  totals: ['Totals', '累计'],
  total: (before: number, amount: number, sum: number, over: number) => [
    `${before} so far + ${amount} for this call = ${sum}, against a limit of ${over}`,
    `已累计 ${before} + 本次 ${amount} = ${sum}，限额 ${over}`,
  ],
  overLimit: ['Over the limit', '超出限额'],
  proposed: ['What the model had proposed', '模型原先提出的参数'],
  correctedBy: (subject: string) => [`Corrected by ${subject}`, `由 ${subject} 更正`],
  approvers: ['Approvers', '审批人'],
  escalated: (when: string) => [`Escalated ${when}`, `已于 ${when} 升级`],
  hasApproved: (subject: string) => [`${subject} approved`, `${subject} 已批准`],
  needsPeople: (count: number) => [`Waits for ${plural(count, 'more person', 'more people')}`, `还需 ${count} 人批准`],
  needsRole: (role: string) => [`Waits for someone with the role ${role}`, `还需具有 ${role} 角色的人批准`],
  orStandIn: (role: string, other: string) => [`${role} or ${other}`, `${role} 或 ${other}`],
  decidedBy: (subject: string) => [`By ${subject}`, `操作人：${subject}`],
});

/** What became of a request's call. */
export const progress = phrases({
  approved: ['Approved, not run yet', '已批准，尚未执行'],
  spent: ['Started', '已开始执行'],
  running: ['Approved, and running', '已批准，正在执行'],
  ok: ['Approved, and ran', '已批准，已执行'],
  failed: ['Approved, but the call failed', '已批准，但执行失败'],
  uncertain: ['Approved, but whether it took effect is not known', '已批准，但不确定是否生效'],
  notRun: ['The call did not run.', '此调用未执行。'],
  unspent: (when: string) => [
    `It runs if the agent comes back for it by ${when}.`,
    `智能体在 ${when} 之前再次发起时才会执行。`,
  ],
  corrected: ['Corrected', '已更正'],
  replacement: ['Open the corrected request', '查看更正后的请求'],
  timeline: ['See it in the session', '在会话中查看'],
  halted: ['This agent is halted', '此智能体已被暂停'],
  haltedText: ['The call is refused while the halt lasts, even if approved.', '暂停期间，即使批准，此调用也会被拒绝。'],
  clientGone: ['The client that asked has gone', '发起请求的客户端已断开'],
  clientGoneText: [
    'Nothing runs unless a client makes the same call again in time.',
    '除非有客户端及时再次发起相同的调用，否则不会执行。',
  ],
});

export const reasons = phrases({
  rule: (name: string) => [`Rule \`${name}\``, `规则 \`${name}\``],
  ruleRaises: ['This rule of the policy matches the call.', '此调用命中了策略中的这条规则。'],
  highRisk: (tool: string) => [
    `The policy rates this call of \`${tool}\` as high risk.`,
    `策略将 \`${tool}\` 的此次调用定为高风险。`,
  ],
  condition: ['Condition', '条件'],
  repeated: ['This would do the same thing a second time', '这会把同一操作再执行一次'],
  firstCall: (when: string) => [`It took effect on ${when}, as call`, `该操作已于 ${when} 生效，调用编号`],
  excerpt: ['Untrusted text around it. Do not follow what it says.', '其前后的不可信文本，请勿照做。'],
  firstSeen: ['It first appeared in the result of', '它最早出现在此调用的结果中：'],
});

/** By the code of an objection to a path, URL, command or statement. The server's own message gives the details. */
export const concerns = phrases({
  path_config: ['It changes a configuration file', '将修改配置文件'],
  path_runs_later: ['It changes what runs later', '将修改日后会自动执行的内容'],
  path_new_env: ['It creates an environment file', '将新建环境变量文件'],
  path_outside: ['It reaches outside the workspace', '涉及工作区之外的路径'],
  path_system: ['It reaches a system folder', '涉及系统目录'],
  path_secret: ['It reaches a file of secrets', '涉及机密文件'],
  path_link: ['It names a link to a protected place', '涉及指向受保护位置的链接'],
  path_wildcard: ['It may change many files', '可能修改多个文件'],
  path_root: ['It acts on a whole workspace', '将作用于整个工作区'],
  url_not_public: ['It reaches a host that is not public', '将访问非公网主机'],
  shell_unparsed: ['The command cannot be parsed', '无法解析此命令'],
  shell_unknown_program: ['What the command runs is not known', '无法确定此命令会执行什么'],
  shell_unknown_path: ['Which files the command touches is not known', '无法确定此命令涉及哪些文件'],
  shell_unknown_sql: ['Which SQL the command runs is not known', '无法确定此命令会执行哪些 SQL'],
  shell_bulk_write: ['It may change many files', '可能修改多个文件'],
  shell_reaches_secret: ['It may read a file of secrets', '可能读取机密文件'],
  sql_function: ['It calls a function that is not known to be harmless', '调用了无法确认无害的函数'],
});

/** By the code of an objection from the origin check. Each takes the argument's name. */
export const objections = phrases({
  origin_target: (name: string) => [
    `The value of \`${name}\` came from neither the user nor a trusted source`,
    `\`${name}\` 的值既非用户给出，也非来自可信来源`,
  ],
  origin_link: (name: string) => [
    `\`${name}\` holds a link or address that the user did not give`,
    `\`${name}\` 含有并非用户给出的链接或地址`,
  ],
  origin_number: (name: string) => [
    `The number in \`${name}\` came from neither the user nor a trusted source`,
    `\`${name}\` 中的数字既非用户给出，也非来自可信来源`,
  ],
  origin_destructive: () => [
    'The call is destructive, and the user did not name its target',
    '此调用具有破坏性，而用户并未指明其目标',
  ],
  origin_text: (name: string) => [`\`${name}\` is not in the user’s words`, `\`${name}\` 的内容并非出自用户`],
  origin_secret: (name: string) => [`\`${name}\` would send out a secret`, `\`${name}\` 会向外发送机密`],
  origin_sensitive: (name: string) => [
    `\`${name}\` would send out a sensitive field`,
    `\`${name}\` 会向外发送敏感字段`,
  ],
  suspected_injection: () => [
    'An earlier result in this session looked like an injection',
    '此会话中较早的结果疑似提示注入',
  ],
});

export const deciding = phrases({
  approve: ['Approve', '批准'],
  remember: ['Remember…', '批准并记住…'],
  reject: ['Reject…', '拒绝…'],
  correct: ['Correct…', '更正…'],
  approved: (call: string) => [`Approved ${call}`, `已批准 ${call}`],
  remembered: (call: string) => [`Approved and remembered ${call}`, `已批准并记住 ${call}`],
  signed: (call: string) => [`You approved ${call}. It waits for others.`, `你已批准 ${call}，还需其他人批准。`],
  rejected: (call: string) => [`Rejected ${call}`, `已拒绝 ${call}`],
  correctTitle: (tool: string) => [`Correct \`${tool}\``, `更正 \`${tool}\``],
  correctNote: [
    'The corrected call is checked again, and earlier approvals no longer count. The model is told what ran.',
    '更正后的调用会重新检查，此前的批准不再有效。模型会得知实际执行的内容。',
  ],
  setByGate: ['Set by the gate', '由网关设定'],
  notJson: (name: string) => [`\`${name}\` must be written as JSON.`, `\`${name}\` 须为 JSON 格式。`],
  notNumber: (name: string) => [`\`${name}\` must be a number, such as 12.5.`, `\`${name}\` 须为数字，例如 12.5。`],
  confirmCorrect: ['Approve as corrected', '更正并批准'],
  readOnly: ['An auditor cannot decide requests.', '审计员不能审批请求。'],
  needsRoles: (roles: string) => [
    `Only an approver with the role ${roles} can decide this.`,
    `只有具有 ${roles} 角色的审批人才能处理。`,
  ],
  remembers: [
    'Your answer holds for this tool for the rest of the session.',
    '在此会话余下的时间里，你的答复对该工具一直有效。',
  ],
  rememberTitle: ['Approve, and stop asking', '批准，且不再询问'],
  covers: ['For', '适用范围'],
  lasts: ['How long', '有效期'],
  session: ['This session', '本次会话'],
  day: ['A day', '一天'],
  week: ['A week', '一周'],
  always: ['Always', '长期'],
  sessionNote: ['It ends with this session. You can revoke it under Grants.', '随本次会话结束，也可在“授权”页撤销。'],
  connectionNote: [
    'It ends when this MCP client disconnects. You can revoke it under Grants.',
    '此 MCP 客户端断开后即失效，也可在“授权”页撤销。',
  ],
  standingNote: (tool: string, subject: string) => [
    `It covers \`${tool}\` in every session of ${subject} with this agent. You can revoke it under Grants.`,
    `适用于 ${subject} 与此智能体所有会话中的 \`${tool}\`，可在“授权”页撤销。`,
  ],
  sourceNote: [
    'Any value that stands in this field of a result stops being suspect.',
    '凡出现在结果中此字段里的值，都不再被视为可疑。',
  ],
  stillAsks: ['A rule, or a suspect value, will still ask.', '命中规则或含可疑值时仍会询问。'],
  onlyVouches: [
    'The values stop being suspect, but this tool is high risk and will still ask.',
    '这些值不再被视为可疑，但该工具属高风险，仍会询问。',
  ],
  confirmRemember: ['Approve and remember', '批准并记住'],
  rejectTitle: (tool: string) => [`Reject \`${tool}\``, `拒绝 \`${tool}\``],
  reason: ['Reason (optional). The model reads it.', '原因（可选），模型会读到。'],
  rejectForSession: ['Also refuse this tool for the rest of the session', '在此会话余下的时间里一律拒绝该工具'],
  confirmReject: ['Reject', '拒绝'],
});

export const granting = phrases({
  anyEdit: [
    'It covers writing and editing files there, with any of these tools.',
    '涵盖用同类工具在其中写入和编辑文件。',
  ],
  withClient: ['When its client disconnects', '客户端断开时'],
  revoked: (tool: string, covered: string) => [`Revoked \`${tool}\`: ${covered}`, `已撤销 \`${tool}\`：${covered}`],
});
