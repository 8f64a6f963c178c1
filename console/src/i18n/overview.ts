import { phrases } from './phrases.js';

export const overview = phrases({
  subtitle: ['How much passes, how much asks, and what is stopped.', '放行了多少、询问了多少、拦下了什么。'],
  range: ['Period', '时间范围'],
  hour: ['Hour', '一小时'],
  day: ['Day', '一天'],
  week: ['Week', '一周'],
  partial: ['The log is still being read, so these figures are too low.', '日志仍在读取中，以下数字偏低。'],
  calls: ['Calls finished', '已结束的调用'],
  asked: (count: string) => [`${count} asked a person`, `${count} 次请求人工审批`],
  rate: ['Approval rate', '批准率'],
  rateNote: (approved: string, answered: string) => [
    `${approved} of ${answered} answered`,
    `已答复 ${answered} 条，批准 ${approved} 条`,
  ],
  wait: ['Median wait', '等待时间中位数'],
  latency: ['Median check', '检查耗时中位数'],
  p95: (span: string) => [`95% within ${span}`, `95% 在 ${span}以内`],
  overTime: ['Calls over time', '调用趋势'],
  time: ['Time', '时间'],
  refusals: ['Refusals by layer', '各层拦截次数'],
  approvals: ['Approval requests', '审批请求'],
  shadow: ['Shadow mode would have stopped', '影子模式本会拦截'],
  checks: ['Check latency', '检查耗时'],
  percentile: (rank: number) => [`${rank}th percentile`, `第 ${rank} 百分位`],
  none: ['None in this period.', '此期间没有。'],
  channels: ['Notification channels', '通知渠道'],
  noChannels: ['The policy names no channel under `notify`.', '策略的 `notify` 中未配置渠道。'],
  working: ['Working', '正常'],
  failing: ['Failing', '发送失败'],
  unused: ['Not used yet', '尚未使用'],
  lastSent: ['Last sent', '最近发送'],
  failures: ['Failed attempts', '失败次数'],
  queued: ['Queued', '排队中'],
  missed: ['Expired unannounced', '过期未通知'],
});

export const layers = phrases({
  admit: ['Tool not allowed', '工具不可用'],
  compile: ['Invalid arguments', '参数无效'],
  kind: ['Path, URL, shell or SQL', '路径、URL、命令或 SQL'],
  risk: ['Critical risk', '严重风险'],
  rule: ['Policy rule', '策略规则'],
  origin: ['Origin of a value', '值的来源'],
  limit: ['Rate or budget', '速率或预算'],
  approval: ['Not approved', '未获批准'],
  run: ['At the start of the run', '执行前'],
});

export const limitCodes = phrases({
  budget_exceeded: ['Budget spent', '预算用尽'],
  rate_limited: ['Rate exceeded', '超出速率'],
  loop_detected: ['Loop', '循环调用'],
});
