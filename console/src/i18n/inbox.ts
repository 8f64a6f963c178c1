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
  factsNote: ['From the tool’s own check', '来自工具自身的检查'],
  change: ['Change', '变更'],
  files: ['Files affected', '受影响的文件'],
  fileTotals: (count: number, size: string) => [`${plural(count, 'file')}, ${size}`, `${count} 个文件，共 ${size}`],
  moreFiles: (count: number) => [`and ${plural(count, 'more file')}`, `另有 ${count} 个文件`],
  undoable: ['Can be undone', '可撤销'],
  notUndoable: ['Cannot be undone', '不可撤销'],
  rationale: ['What the model says', '模型的说法'],
  unverified: ['Unverified: it may have been misled', '未经核实，模型可能已被误导'],
  suspect: ['Suspect value', '可疑值'],
  decidedBy: (subject: string) => [`By ${subject}`, `操作人：${subject}`],
});

export const reasons = phrases({
  rule: (name: string) => [`Rule \`${name}\``, `规则 \`${name}\``],
  ruleRaises: ['This rule of the policy matches the call.', '此调用命中了策略中的这条规则。'],
  highRisk: (tool: string) => [
    `The policy rates this call of \`${tool}\` as high risk.`,
    `策略将 \`${tool}\` 的此次调用定为高风险。`,
  ],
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
  approved: (tool: string) => [`Approved \`${tool}\``, `已批准 \`${tool}\``],
  rejected: (tool: string) => [`Rejected \`${tool}\``, `已拒绝 \`${tool}\``],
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
  standingNote: (tool: string, subject: string) => [
    `It covers \`${tool}\` in every session of ${subject} with this agent. You can revoke it under Grants.`,
    `适用于 ${subject} 与此智能体所有会话中的 \`${tool}\`，可在“授权”页撤销。`,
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
