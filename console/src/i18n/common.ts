import { phrases } from './phrases.js';

export const common = phrases({
  cancel: ['Cancel', '取消'],
  close: ['Close', '关闭'],
  more: ['Show more', '显示更多'],
  retry: ['Try again', '重试'],
  loading: ['Loading…', '加载中…'],
  waiting: ['No answer yet…', '尚无响应…'],
  unanswered: [
    'The server has not answered yet, so this may not have taken effect. Still waiting…',
    '服务器尚未响应，此操作可能还未生效。仍在等待…',
  ],
  failed: (what: string, why: string) => [`${what}: ${why}`, `${what}：${why}`],
  tool: ['Tool', '工具'],
  agent: ['Agent', '智能体'],
  user: ['User', '用户'],
  session: ['Session', '会话'],
  comment: ['Comment (optional)', '备注（可选）'],
});

export const pageNames = phrases({
  approvals: ['Inbox', '收件箱'],
  review: ['Review', '待核查'],
  sessions: ['Sessions', '会话'],
  grants: ['Grants', '授权'],
  audit: ['Audit', '审计'],
  overview: ['Overview', '概览'],
  suggestions: ['Suggestions', '建议'],
});

export const risks = phrases({
  low: ['Low risk', '低风险'],
  medium: ['Medium risk', '中风险'],
  high: ['High risk', '高风险'],
  critical: ['Critical', '严重风险'],
});

export const effects = phrases({
  read: ['Read', '读取'],
  write: ['Write', '写入'],
  destructive: ['Destructive', '破坏性'],
});

export const statuses = phrases({
  pending: ['Waiting', '待审批'],
  approved: ['Approved', '已批准'],
  spent: ['Approved and started', '已批准并开始执行'],
  rejected: ['Rejected', '已拒绝'],
  expired: ['Expired', '已过期'],
  withdrawn: ['Withdrawn', '已撤回'],
});

export const reaches = phrases({
  tool: ['Any arguments', '任意参数'],
  value: ['These exact values', '仅限这些值'],
  host: ['This host', '此主机'],
  folder: ['This folder', '此文件夹'],
  source: ['Values from this source', '来自此来源的值'],
});

/** By the server's error code. */
export const problems = phrases({
  unknown: ['That did not work.', '操作未成功。'],
  unreachable: ['The server cannot be reached.', '无法连接服务器。'],
  unconfirmed: [
    'No answer came, so it may not have been done. Check, and try again.',
    '未收到响应，操作可能未完成。请确认后重试。',
  ],
  not_found: ['It is not there, or not any more.', '未找到，或已不存在。'],
  approval_closed: ['This request is no longer waiting.', '此请求已不在等待中。'],
  approver_role_missing: ['You lack the role that this needs.', '你没有此操作所需的角色。'],
  already_approved: ['You have approved this. It needs someone else.', '你已批准，还需其他人批准。'],
  self_approval: ['Someone other than the requester must approve this.', '须由请求人以外的人批准。'],
  undo_conflict: ['Files were edited after the call.', '调用之后文件又被修改过。'],
  undo_expired: ['The snapshot is no longer kept.', '快照已不再保留。'],
  policy_changed: ['The policy has changed again. Read the new difference.', '策略又有改动，请查看新的差异。'],
  store_unavailable: ['The store is unavailable.', '存储暂不可用。'],
  sign_in_failed: [
    'Sign-in with your organisation did not complete. Try again; the audit log has the cause.',
    '组织账号登录未完成。请重试，原因见审计日志。',
  ],
  provider_unavailable: [
    'The identity provider cannot be reached. Try again later.',
    '无法连接身份提供方，请稍后重试。',
  ],
  link_refused: [
    'Sign-in failed. A link works once, and only for a short time.',
    '登录失败。登录链接只能使用一次，且很快失效。',
  ],
  no_role: ['Your account is neither an approver nor an auditor.', '你的账号既不是审批人，也不是审计员。'],
  roles_missing: [
    'The identity provider sent no roles for your account. The operator can have it send them, or list you in server.oidc.members.',
    '身份提供方未发送你的账号角色。运维人员可让其发送角色，或将你加入 server.oidc.members。',
  ],
  roles_overage: [
    'You are in too many groups, so the identity provider sent none. The operator can use app roles, or list you in server.oidc.members.',
    '你所在的组过多，身份提供方未发送任何组。运维人员可改用应用角色，或将你加入 server.oidc.members。',
  ],
  too_many_failures: ['Too many failed sign-ins. Wait a minute.', '登录失败次数过多，请稍后再试。'],
});
