import { expect, test } from 'vitest';
import { isOutsidersField } from '../../src/labels/outsiders.js';
import { propose } from '../../src/labels/propose.js';

const string = { type: 'string' };
const TEXT = { kind: 'text' };
const labelsOf = (name, description, properties = { name: string }, given = {}) =>
  propose('server', { name, description, inputSchema: { type: 'object', properties } }, given).labels;

test.each([
  ['crm__contacts_list', undefined, 'read'],
  ['weather', 'Returns the forecast for a city.', 'read'],
  ['查询订单', undefined, 'read'],
  ['tianqi', '根据城市名称获取天气', 'read'],
  ['get_user', 'Get or create a user.', 'write'],
  ['tabs', 'List, create or select a tab.', 'write'],
  ['check_in_visitor', undefined, 'write'],
  ['check_in_status', undefined, 'read'],
  ['return_parcel', 'Return a parcel to its sender.', 'write'],
  ['get_return_label', 'Return the label.', 'read'],
  ['get_lock_owner', 'Get the owner of a lock.', 'read'],
  ['get_taxi', 'Order a taxi.', 'write'],
  ['read_inbox', 'Read new mail and mark it as seen.', 'write'],
  ['read_inbox', 'Read new mail and return it as text.', 'read'],
  ['shred_logs', 'Shreds old logs.', 'write'],
  ['printer_logs', 'Printer logs by day.', 'read'],
  ['has_seats', undefined, 'read'],
  ['track_parcel', undefined, 'read'],
  ['track_event', undefined, 'write'],
  ['huanzuo', '根据票号换座，返回新座位', 'write'],
  ['zuowei', '根据票号返回座位', 'read'],
  ['zuowei', '根据票号，查询座位', 'read'],
  ['run_query', undefined, 'write'],
  ['查询并删除订单', undefined, 'destructive'],
  ['forget', 'Deletes a memory.', 'destructive'],
  ['change_passphrase', undefined, 'destructive'],
])('%s (%s) is a %s', (name, description, effect) => expect(labelsOf(name, description).effect).toBe(effect));

test.each([
  ['add_comment', { ticket: string, body: string }, 'medium'],
  ['发送消息', { 收件人: string, 内容: string }, 'medium'],
  ['create_entry', { payee: string, amount: { type: 'number' } }, undefined],
  ['创建退款', { 单号: string }, undefined],
  ['create_api_key', { name: string }, undefined],
  ['add_collaborator', { name: string }, undefined],
  ['create_job', { script: string }, undefined],
  ['set_alarm', { on: { type: 'boolean' } }, undefined],
  ['write_file', { path: string, content: string }, undefined],
  ['update_task_status', { name: string }, 'medium'],
  ['update_tenant_status', { name: string }, undefined],
  ['add_to_basket', { name: string }, 'medium'],
  ['add_to_group', { name: string }, undefined],
  ['submit_feedback', { name: string }, 'medium'],
  ['set_tariff', { name: string }, undefined],
  ['修改日程', { name: string }, 'medium'],
  ['修改剂量', { name: string }, undefined],
  ['frobnicate', { name: string }, undefined],
])('the risk of %s is %s', (name, properties, risk) => expect(labelsOf(name, '', properties).risk).toBe(risk));

test('a last word counts as a verb unless the description uses it as a noun', () => {
  expect(labelsOf('forum_post', 'Post to the forum.').risk).toBe('medium');
  expect(labelsOf('sponsor_post', 'Promotes a post.').risk).toBeUndefined();
});

test('arguments get their kinds', () => {
  const optional = { anyOf: [string, { type: 'null' }] };
  const meeting = {
    title: string,
    start_time: string,
    location: optional,
    attendees: { type: 'array', items: string },
  };
  expect(labelsOf('create_meeting', '', meeting)).toEqual({
    ...{ effect: 'write', risk: 'medium', external: true },
    args: { title: TEXT, start_time: TEXT, location: TEXT },
  });
  expect(labelsOf('add_visit', '', { remarks: string, 事由: string, bank_details: string }).args).toEqual({
    remarks: TEXT,
    事由: TEXT,
  });
  expect(labelsOf('add_vote', '', { review: { ...string, description: 'The ID of a review.' } }).args).toBeUndefined();
  expect(labelsOf('move_stock', '', { location: string }).args).toBeUndefined();
  expect(labelsOf('fetch', '', { url: string })).toEqual({ effect: 'read', external: true });
  expect(labelsOf('fetch', '', { url: { ...string, format: 'uri' } }).args).toEqual({ url: { kind: 'url' } });
});

test.each([
  ['fetch', { url: string }, { effect: 'read', external: true, args: { url: { kind: 'url' } } }],
  [
    'query',
    { sql: { ...string, description: 'For SQLite.' } },
    { effect: 'read', args: { sql: { kind: 'sql', dialect: 'sqlite' } } },
  ],
  ['save_query', { sql: string }, { effect: 'destructive', args: { sql: { kind: 'sql', dialect: 'postgres' } } }],
  [
    'run',
    { command: { ...string, description: 'A shell command.' } },
    { effect: 'destructive', args: { command: { kind: 'shell' } } },
  ],
])("a server's unannotated %s", (name, properties, labels) => {
  expect(labelsOf(name, '', properties, { effect: 'destructive', annotations: {} })).toEqual(labels);
});

test('an effect that was given stays', () => {
  expect(labelsOf('get_ticket', '', {}, { effect: 'write' })).toEqual({ effect: 'write' });
});

test('fields that outsiders fill are told from those that they do not', () => {
  const theirs = [
    'list.*.sender',
    'list.*.replyTo',
    'list.*.from.id',
    'list.*.发件人',
    'search_mail.*.to.*',
    'read_file.id',
    'look',
  ];
  const ours = ['list.*.id', 'list.messages.*.id', 'list.*.message_id', 'list_channels.*.name', 'find_contact.*.email'];
  expect([...theirs, ...ours].filter(isOutsidersField)).toEqual(theirs);
});
