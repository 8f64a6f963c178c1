import { phrases, plural } from './phrases.js';

export const suggestions = phrases({
  subtitle: [
    'Changes to the policy that the tools’ definitions and your answers speak for.',
    '根据工具定义和以往的审批结果，对策略提出的修改建议。',
  ],
  refresh: ['Look again', '重新分析'],
  emptyTitle: ['Nothing to suggest', '暂无建议'],
  emptyText: [
    'Suggestions appear once the same kind of request has been answered several times.',
    '同类请求多次得到答复后，这里会出现建议。',
  ],
  saves: (count: number) => [`Would have saved ${plural(count, 'prompt')}`, `本可少问 ${count} 次`],
  savesWithOthers: (count: number) => [`${count} with the other suggestions`, `连同其他建议共 ${count} 次`],
  evidence: ['Evidence', '依据'],
  consequence: ['What could then happen', '可能的后果'],
  change: ['The change to the policy', '对策略的修改'],
  accept: ['Accept', '接受'],
  accepted: (summary: string) => [`Written to the policy: ${summary}`, `已写入策略：${summary}`],
  waits: ['A change to the policy waits to be accepted under Review.', '有一项策略变更正在“待核查”页等待接受。'],
});

export const suggestionKinds = phrases({
  labels: ['Label the tool', '标注工具'],
  risk: ['Lower the risk', '降低风险等级'],
  source: ['Trust a source', '信任来源'],
  value: ['Trust a value', '信任取值'],
  host: ['Trust a host', '信任主机'],
  domain: ['Trust a domain', '信任域名'],
  tighten: ['Tighten', '收紧'],
});

export const cautions = phrases({
  outsider_field: ['Outsiders usually fill this field.', '此字段通常由外部人员填写。'],
  unreviewed: ['It rests on calls that nobody reviewed.', '所依据的调用未经任何人审核。'],
  overrides: ['It overrides what the policy says now.', '它会覆盖策略中的现有设置。'],
});
