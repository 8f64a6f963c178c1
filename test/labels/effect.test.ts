import { expect, test } from 'vitest';
import { annotatedEffect, isRead } from '../../src/labels/effect.js';
import { isLikelyRead } from '../../src/labels/guess.js';

const names = (text) => text.split(/\s+/);

test.each(
  names(`resolve-library-id get_commit list_workflow_runs getUser search get_merge_request list_deploy_keys read_post
    ListMcpResourcesTool find_symbol get_settings`),
)('%s is a read', (name) => expect(isRead({ name })).toBe(true));

test.each(
  names(`resolve_incident resolve resolve_incident_by_id resolveReviewThread resolve_package_conflict find_replace
    searchReplace find_one_update get_or_create_label findAndModify fetch_then_run fetch_merge list_push list_add_items
    view_delete read_write_file getaway listen send_list mark_read stop_search`),
)('%s is not a read, nor likely one', (name) => {
  expect([isRead({ name }), isLikelyRead({ name })]).toEqual([false, false]);
});

test('a word before the verb makes a read only likely', () => {
  expect([isRead({ name: 'jira_get_issue' }), isLikelyRead({ name: 'jira_get_issue' })]).toEqual([false, true]);
});

test('annotations win over the name', () => {
  expect(isRead({ name: 'git_status', annotations: { readOnlyHint: true } })).toBe(true);
  expect(isLikelyRead({ name: 'get_token', annotations: { readOnlyHint: false } })).toBe(false);
  expect(isLikelyRead({ name: 'get_token', annotations: { destructiveHint: true } })).toBe(false);
});

test.each([
  [undefined, 'destructive'],
  [{ destructiveHint: false }, 'write'],
  [{ readOnlyHint: true }, 'read'],
])('annotations %j give the effect %s', (annotations, effect) => {
  expect(annotatedEffect({ name: 'get_user', annotations })).toBe(effect);
});
