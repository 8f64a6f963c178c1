import { wordSet } from '../../base/lists.js';

/** The first label of a provider's domain, so that `yahoo` covers `yahoo.co.jp`. */
const MAIL_PROVIDERS =
  wordSet(`gmail googlemail outlook hotmail live msn yahoo ymail rocketmail aol icloud me mac proton protonmail
  pm tuta tutanota tutamail gmx web mail email yandex ya rambler inbox list bk zoho zohomail fastmail hey duck mailbox posteo
  hushmail mailinator yopmail guerrillamail qq foxmail vip 163 126 yeah 139 189 sina sohu aliyun tom 21cn naver daum hanmail
  kakao nate rediffmail seznam wp o2 onet interia libero virgilio orange wanadoo free laposte sfr t-online freenet bluewin
  comcast verizon att sbcglobal cox btinternet sky bigpond shaw rogers uol bol terra docomo ezweb softbank`);

/** Anybody can publish on these, read what is sent to them, or redirect through them. */
const SHARED_SITES =
  wordSet(`github githubusercontent gitlab bitbucket gitee google googleapis googleusercontent goo forms dropbox
  box sharepoint live office amazonaws windows aliyuncs myqcloud pastebin webhook requestbin pipedream httpbin postman-echo
  ngrok ngrok-free trycloudflare zapier make ifttt slack discord discordapp telegram t bit tinyurl twitter x facebook instagram
  linkedin reddit youtube medium substack notion airtable typeform huggingface npmjs pypi archive qq weibo zhihu feishu
  larksuite dingtalk yuque`);

export const isPublicMailProvider = (domain: string): boolean => MAIL_PROVIDERS.has(domain.split('.')[0] ?? '');

/** Looks at each label but the last, so `gist.github.com` and `bucket.s3.amazonaws.com` count. */
export const isSharedSite = (host: string): boolean =>
  host
    .split('.')
    .slice(0, -1)
    .some((label) => SHARED_SITES.has(label));
