// What an everyday write changes. No list of costly things is ever complete, so a thing that is not listed here keeps asking.
import { vocabulary, wordsOf } from './words.js';

const THINGS = vocabulary(`message msg dm mail email sms text chat thread conversation channel post tweet reply comment
  notification notify reaction react draft send announcement question answer review feedback rating survey
  note memo memory observation entity relation document doc page webpage article wiki file folder directory attachment
  content block section paragraph slide presentation sheet spreadsheet cell row table chart diagram canvas drawing
  entry item record list collection template snippet report summary title description label tag category bookmark favorite
  event meeting appointment interview calendar reminder alarm timer participant attendee agenda itinerary
  task subtask assignment todo checklist issue ticket case bug story epic sprint milestone project board incident alert worklog
  branch pull gist discussion contact lead company deal opportunity activity profile info preference cart basket wishlist
  watchlist playlist queue album photo recipe
  消息 信息 邮件 短信 通知 评论 回复 评价 反馈 留言 帖子 草稿 笔记 备注 备忘 文档 文章 页面 文件 表格 记录 报告 日报 周报 标签 收藏
  日程 会议 日历 提醒 面试 行程 任务 待办 工单 问题 项目 联系人 线索 偏好 购物车 歌单 请假`);
/** What follows one of these says where the thing goes, or whose it is. */
const LINKS = new Set(['to', 'in', 'into', 'on', 'for', 'from', 'with', 'by', 'as']);
/** These name a part of the thing before them, as in `update_task_status`. */
const PARTS =
  vocabulary(`status state name detail field property priority date time value body assignee request read unread
  done complete create add append insert update edit set write save move rename v1 v2`);

/** Whether a tool's name, or a Chinese sentence, is about an everyday thing. In English the last noun tells. */
export function isEverydaySubject(subject: string): boolean {
  if (/\p{Script=Han}/u.test(subject)) return THINGS.isIn(subject);
  const words = wordsOf(subject);
  const ends = [...words.keys()].filter((index) => index + 1 === words.length || LINKS.has(words[index + 1] ?? ''));
  return ends.some((end) => THINGS.is(words.slice(0, end + 1).findLast((word) => !PARTS.is(word))));
}
