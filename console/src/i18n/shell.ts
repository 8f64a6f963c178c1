import { phrases, plural } from './phrases.js';

export const shell = phrases({
  pages: ['Pages', '页面'],
  settings: ['Settings', '设置'],
  language: ['Language', '语言'],
  theme: ['Theme', '外观'],
  system: ['System', '跟随系统'],
  light: ['Light', '浅色'],
  dark: ['Dark', '深色'],
  shortcuts: ['Keyboard shortcuts', '键盘快捷键'],
  on: ['On', '开'],
  off: ['Off', '关'],
  move: ['Next, previous', '下一条、上一条'],
  goTo: ['Go to a page', '切换页面'],
  tenant: ['Tenant', '租户'],
  access: ['Access', '权限'],
  roles: ['Roles', '角色'],
  approver: ['Approver', '审批人'],
  auditor: ['Auditor (read only)', '审计员（只读）'],
  bridge: ['Chat bridge', '聊天桥接'],
  agent: ['Agent', '智能体'],
  signOut: ['Sign out', '退出登录'],
  offline: ['The server cannot be reached. What you see may be out of date.', '无法连接服务器，所示内容可能已过时。'],
  failingChannels: (count: number) => [
    `${plural(count, 'notification channel is', 'notification channels are')} failing.`,
    `${count} 个通知渠道发送失败。`,
  ],
  observing: ['Observe mode: nobody is asked.', '观察模式：不会请求任何人审批。'],
  observingText: [
    'Calls that would wait for approval run at once, and are only logged. Remove `mode: observe` from the policy to enforce it.',
    '本应等待审批的调用会直接执行，仅记入日志。从策略中删除 `mode: observe` 即可恢复审批。',
  ],
  details: ['Details', '详情'],
  crashed: ['This page could not be shown.', '无法显示此页面。'],
});

export const signIn = phrases({
  title: ['Sign in', '登录'],
  withProvider: ['Sign in with your organisation', '使用组织账号登录'],
  byLink: [
    'Open the one-time link that `gatelatch serve` printed. For a new link, run this on the server:',
    '请打开 `gatelatch serve` 输出的一次性链接。如需新链接，请在服务器上运行：',
  ],
});

export const halting = phrases({
  halt: ['Halt', '暂停'],
  title: ['Halt calls', '暂停调用'],
  explanation: [
    'Running calls are aborted, and every further call is refused until someone resumes.',
    '正在执行的调用将被中止，之后的调用一律被拒，直到有人恢复。',
  ],
  scope: ['What to halt', '暂停范围'],
  everything: ['Whole tenant', '整个租户'],
  agentName: ['Agent name', '智能体名称'],
  sessionId: ['Session id', '会话 ID'],
  reason: ['Reason (optional)', '原因（可选）'],
  confirm: ['Halt now', '立即暂停'],
  allCalls: ['all calls', '全部调用'],
  theAgent: (name: string) => [`agent \`${name}\``, `智能体 \`${name}\``],
  theSession: (id: string) => [`session \`${id}\``, `会话 \`${id}\``],
  halted: (target: string) => [`Halted ${target}`, `已暂停${target}`],
  resume: ['Resume', '恢复'],
  resumed: (target: string) => [`Resumed ${target}`, `已恢复${target}`],
  needsRoles: (roles: string) => [`Resuming needs the role ${roles}.`, `恢复需要 ${roles} 角色。`],
  tenantHalted: (by: string) => [`All calls were halted by ${by}.`, `${by} 已暂停全部调用。`],
  agentHalted: (name: string, by: string) => [
    `Agent \`${name}\` was halted by ${by}.`,
    `${by} 已暂停智能体 \`${name}\`。`,
  ],
  sessionHalted: (id: string, by: string) => [`Session \`${id}\` was halted by ${by}.`, `${by} 已暂停会话 \`${id}\`。`],
});
