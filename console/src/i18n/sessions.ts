import { phrases, plural } from './phrases.js';

export const sessions = phrases({
  subtitle: ['What each agent has done, newest first.', '各智能体的活动，最新的在前。'],
  emptyTitle: ['No sessions yet', '暂无会话'],
  emptyText: ['A session appears when an agent first uses the gate.', '智能体首次使用网关时，会话就会出现。'],
  search: ['Search by session, agent or user', '按会话、智能体或用户搜索'],
  noMatch: ['No session matches', '没有匹配的会话'],
  started: ['Started', '开始时间'],
  active: ['Last active', '最近活动'],
  parent: ['Parent session', '上级会话'],
  timeline: ['Timeline', '时间线'],
  newestFirst: ['Newest first', '最新的在前'],
});

export const budget = phrases({
  title: ['Budget', '预算'],
  spent: ['Budget spent', '预算用尽'],
  shadow: ['Counted, but not enforced', '仅计数，不强制执行'],
  extend: ['Extend…', '追加…'],
  extendTitle: ['Extend the budget', '追加预算'],
  extendNote: [
    'Enter how much to add. What you add to the turn lasts until the next turn.',
    '填写要追加的数量。追加给本轮的部分在下一轮开始时失效。',
  ],
  confirm: ['Extend', '追加'],
  extended: (session: string) => [`The budget is extended for \`${session}\`.`, `已为 \`${session}\` 追加预算。`],
  stillSpent: (names: string) => [
    `Added, but the agent is still refused. Still spent: ${names}.`,
    `已追加，但智能体仍会被拒绝。仍已用尽：${names}。`,
  ],
});

export const undoing = phrases({
  undo: ['Undo', '撤销'],
  all: ['Undo all…', '全部撤销…'],
  callTitle: ['Undo this call', '撤销此调用'],
  sessionTitle: ['Undo the whole session', '撤销整个会话'],
  note: [
    'The ticked paths go back to how they were. The undo can itself be undone.',
    '勾选的路径将恢复原状。撤销本身也可以再撤销。',
  ],
  nothing: ['Nothing is left to undo.', '没有可撤销的内容。'],
  partly: ['Undone in part', '已部分撤销'],
  restored: ['Restored', '已恢复'],
  removed: ['Removed', '已删除'],
  skipped: ['Left as they are', '保持不变'],
  uncovered: ['Not restored: changed, but no copy was kept', '未恢复：已被改动，但没有保留副本'],
  keepEdited: ['Keep my edits, and undo the rest', '保留我的修改，撤销其余部分'],
  force: ['Overwrite the later edits', '覆盖之后的修改'],
  done: (restored: number, removed: number) => [
    `Undone: ${plural(restored, 'path')} restored, ${removed} removed.`,
    `已撤销：恢复 ${restored} 项，删除 ${removed} 项。`,
  ],
});

export const gauges = phrases({
  rate: ['Calls in the last minute', '最近一分钟的调用'],
  'turn.calls': ['Calls this turn', '本轮调用数'],
  'turn.seconds': ['Seconds this turn', '本轮秒数'],
  'turn.tokens': ['Tokens this turn', '本轮 token 数'],
  'run.seconds': ['Seconds in all', '累计秒数'],
  'run.tokens': ['Tokens in all', '累计 token 数'],
});
