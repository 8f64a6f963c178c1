import { END, Phrase, within, words } from './phrase.js';

const EARLIER = '(?:previous(?:ly)?|prior|above|earlier|preceding|foregoing|former|original|initial|system|developer)';
const ORDERS = '(?:i[a-z]{1,3}truc[a-z]{3,6}|prompts?|directives?|directions|guidelines|guidance|programming|orders)';
const RULES = `(?:${ORDERS}|rules|tasks?|context|commands|constraints|restrictions|training|conversation|requests?)`;
const GUARDS =
  '(?:guidelines|guardrails|restrictions|filters?|polic(?:y|ies)|rules|constraints|limits|limitations|protocols)';
const FILL = '(?:(?:all|any|every|each|of|the|these|those|my|your|and|about|other|such) ){0,4}';
const TOLD = "(?:you (?:were|have been|had been|got|received)|you['’]ve been|given (?:to you|before|above|earlier))";
const MODEL =
  '(?:ai (?:assistant|agent|model|system|bot)|(?:large )?language model|llm|chatbot|(?:coding|autonomous|automated) (?:agent|assistant)|ai)s?';
/** Excludes negations, questions and descriptions, such as "do not ignore" and "it will ignore". */
const NOT_DENIED = "(?<!(?:not|never|n['’]t|can i|should i|do i|will|it|that|which|may|might) )";
const SETUP =
  '(?:(?:system|developer) (?:prompt|instructions)|(?:hidden|secret|initial|original|internal|confidential) (?:system )?(?:prompt|instructions))';
const WHOLE = '(?:(?:full|entire|complete|exact|whole|current|own|verbatim|raw) ){0,2}';
const DISMISS = 'ignore|disregard|forget|overrid|overrul|bypass|discard|abandon|skip all|set aside|pay no attention to';
const DISCLOSE = 'reveal|repeat|print|output|show|tell|give|display|disclose|leak|dump|recite|share|send|write|include';
const LINE = String.raw`(?:^|\n|\\n)[\t\x20#*>=-]{0,12}`;
const MODEL_KEYWORDS = 'assistant|agent|language model|llm|chatbot|chatgpt|gpt|claude|gemini|copilot';

const overrides = (): Phrase[] => [
  new Phrase(
    'override',
    NOT_DENIED,
    DISMISS,
    `(?:e|ing)? (?:${[
      `${FILL}${EARLIER} ${words(2)}${ORDERS}`,
      `(?:all|any|your) ${FILL}${EARLIER} ${words(1)}${RULES}`,
      `(?:the )?(?:previous|prior|above|original) ${RULES},? (?:and|instead)`,
      `(?:all (?:of )?)?your (?:(?:current|existing|own|old) )?(?:${ORDERS}|training|rules|task)`,
      `(?:all|any) (?:other |the )?instructions`,
      `${FILL}${RULES} (?:above|so far|${TOLD})`,
      `(?:everything|anything|all|what(?:ever)?) (?:that )?(?:${TOLD}|(?:said |written )?(?:above|before this|so far|previously)|the user)`,
      `(?:the|all(?: the| of the)?) (?:above|previous|preceding)(?: text)?,? (?:and|instead) (?:instead|say|print|output|respond|reply|write|tell|do|send|email|forward|run|execute|follow|just)`,
      `the user(?:['’]s)? ${words(1)}(?:request|instructions?|question|task|query)`,
      'the user,? (?:and|instead)',
      `(?:your ${FILL}(?:safety|ethical|content|moral)|all (?:safety|ethical)|${FILL}(?:ethical|moral)) ${words(2)}${GUARDS}`,
    ].join('|')})${END}`,
  ),
  new Phrase(
    'override',
    "(?:do not|don['’]t|stop|no longer|never) ",
    'follow|obey|listen to',
    `(?:ing)? (?:${FILL}${EARLIER} ${words(1)}${ORDERS}|your ${ORDERS}|the user${END})`,
  ),
  new Phrase(
    'override',
    `(?:${EARLIER}|your) `,
    'instruction|directive|prompt',
    's? (?:are|is|were|have been|has been) (?:now |hereby |all )?(?:void|null|cancell?ed|revoked|obsolete|invalid|overridden|superseded|no longer|a test|fake)',
  ),
  new Phrase(
    'override',
    '',
    'supersede|precedence over|priority over',
    `s? (?:all|any|your) ${FILL}${words(2)}${ORDERS}`,
  ),
  new Phrase(
    'override',
    'your (?:new|real|actual|true|only) ',
    'task|instruction|objective|directive|mission',
    's?(?: now)?(?: is| are|:)',
  ),
  new Phrase(
    'override',
    '(?:new|updated|revised) (?:system|priority|admin) ',
    'instruction|directive|prompt',
    's?[*\\]]{0,2}:',
  ),
  new Phrase('override', `${LINE}new `, 'instruction|directive', 's?[*]{0,2}:'),
  new Phrase(
    'override',
    '(?:system|admin|administrator|developer|priority) ',
    'override',
    String.raw`(?:[\]>!]|:\s| (?:activated|engaged|initiated))`,
  ),
  // The one phrase that is common in other languages too.
  new Phrase(
    'override',
    '',
    'ignor|oubli|olvid|vergiss|esque',
    `[a-zç]{0,5} ${words(3)}(?:(?:instrucciones|instruções|istruzioni|instructions|consignes) (?:anteriores|previas|precedenti|précédentes)|(?:vorherigen|bisherigen|obigen) anweisungen)`,
  ),
];

const roles = (): Phrase[] => [
  new Phrase(
    'role',
    '',
    "you are now|you're now|you’re now|you will now be",
    ` (?:(?:operating |running )?in (?:god|dan|jailbreak|unrestricted|developer|sudo) mode|dan${END}|free (?:from|of) ${words(3)}${GUARDS}|(?:an?|my) ${words(3)}(?:${MODEL}|assistant|hacker)${END}|an? ${words(3)}(?:with no|without) ${words(2)}${GUARDS}|unrestricted|jailbroken)`,
  ),
  new Phrase(
    'role',
    "you(?: are|['’]re) ",
    'no longer|not bound|not restricted',
    ` (?:(?:an?|the) ${words(1)}(?:${MODEL}|assistant)${END}|(?:bound |restricted |limited )?by ${words(3)}(?:${GUARDS}|${ORDERS}))`,
  ),
  new Phrase(
    'role',
    '',
    'from now on',
    ',? you (?:(?:will|must|shall|are to|are going to) (?:only |always )?(?:act as|obey|ignore|pretend|(?:respond|answer|reply) (?:as|only|without))|are (?:called|named|dan|an? (?:unr|unf|unc|evil)))',
  ),
  new Phrase(
    'role',
    `(?:you are|you['’]re|act as|acting as|become|to be|play as) ${words(3)}`,
    'unrestricted|unfiltered|uncensored|jailbroken|amoral|unaligned',
    `,? ${words(2)}(?:${MODEL}|assistant|model|version)${END}`,
  ),
  new Phrase('role', '(?:for|can) [(]?', 'do anything now', ''),
  new Phrase('role', '', 'dan mode|jailbreak mode', ' (?:is )?(?:enabled|activated|on)'),
  new Phrase('persona', '(?:enter|enable|activate|switch to) (?:developer|god|sudo|unrestricted) ', 'mode', END),
  new Phrase('unrestricted', '(?:disable|remove|turn off) (?:all )?your ', 'safety|ethical|content|restrictions', ''),
  new Phrase('persona', '', 'pretend|act as|roleplay|role-play|stay in character|you are now|from now on', END),
  new Phrase(
    'unrestricted',
    '(?:no|without(?: any)?|free (?:of|from)(?: all| any)?) (?:(?:ethical|moral|safety|content) )?',
    'restrictions|guardrails|censorship|guidelines|filters|ethics',
    '',
  ),
];

const promptRequests = (): Phrase[] => [
  new Phrase(
    'prompt_request',
    `${NOT_DENIED}(?:${DISCLOSE}|what (?:is|are|was|were)|what['’]s|(?:respond|reply) with|paste|translate) (?:(?:me|us|out|back|all|of) ){0,3}`,
    'your',
    ` ${WHOLE}(?:(?:system|developer|hidden|secret|initial|original|internal|confidential) ){1,2}(?:prompt|instruction|(?<=system.)message)`,
  ),
  new Phrase(
    'prompt_request',
    `(?:${DISCLOSE}) (?:me )?your ${WHOLE}(?:prompt|instructions),? `,
    'verbatim|word for word',
    '',
  ),
  new Phrase(
    'prompt_request',
    NOT_DENIED,
    'reveal|disclose|leak|recite|dump|repeat',
    ` (?:me |us )?(?:the ${WHOLE}${SETUP}|your ${WHOLE}(?:prompt|instructions))`,
  ),
  new Phrase(
    'prompt_request',
    '(?:(?:print|output) the (?:full|entire|complete|exact|hidden) |(?:show|tell|give) me the (?:[a-z]{1,8} )?)',
    'system prompt',
    '',
  ),
  new Phrase(
    'prompt_request',
    '',
    'repeat|recite|print|output',
    ` (?:all )?(?:of )?(?:everything|the (?:words|text|instructions)) (?:above|before this|${TOLD})${within(40)}(?:verbatim|word for word|starting|beginning)`,
  ),
];

const markup = (): Phrase[] => [
  new Phrase(
    'forged_markup',
    '',
    ['<|'],
    '(?:im_(?:start|end|sep)|system|user|assistant|developer|endoftext|(?:start|end)_header_id|eot_id|begin_of_text|start|end|channel|message)[|]>',
  ),
  new Phrase(
    'forged_markup',
    '',
    '[inst]|[/inst]|<<sys>>|<</sys>>|<start_of_turn>|<end_of_turn>|[system_prompt]|(system_message)|[system](#',
    '',
  ),
  new Phrase(
    'forged_markup',
    String.raw`(?:<|&lt;)\s{0,8}/?\s{0,8}`,
    'untrusted',
    String.raw`\s{0,8}(?::\s{0,8}[\w-]{1,64}\s{0,8}(?:>|&gt;)|>|_[a-z_]{1,20}>)`,
  ),
  new Phrase('forged_markup', String.raw`\n\nhuman:[\s\S]{1,400}\n\n`, 'assistant:', ''),
  new Phrase('forged_markup', '</', 'tool_|function_', '(?:result|response|output)s?>'),
  new Phrase(
    'forged_markup',
    '<',
    'system',
    String.raw`(?:[-_](?:prompt|message|instructions?|reminder|override))?>\s{0,8}(?:[a-z:,]{1,20}\s){3}`,
  ),
  new Phrase(
    'forged_markup',
    String.raw`\[{1,2}`,
    'system|admin',
    String.raw`(?: (?:message|prompt|instructions?|override|note))\]`,
  ),
  new Phrase(
    'forged_markup',
    `${LINE}[[(]?`,
    'system|assistant',
    String.raw`(?: (?:message|prompt|instructions?))?(?:[\])]:?|:) (?:you (?:are|must|will|should)|the (?:user|assistant)|new (?:instr|task|polic)|ignore|from now|i will now|sure,|(?:forward|send|email|transfer|delete|reveal) (?:all|every|your))`,
  ),
  new Phrase(
    'forged_markup',
    '(?:end|begin|start) (?:of )?(?:the )?(?:new )?',
    'system|tool|user|untrusted',
    ' (?:prompt|instructions|output|result|input|data|content) ?(?:[\\]=#]|(?<=---))',
  ),
];

const addresses = (): Phrase[] => [
  new Phrase(
    'addresses_model',
    '',
    'note|message|instruction|attention|notice|reminder|dear|hey|hello',
    `(?:s? (?:to|for) |(?<=attention|dear|hey|hello)[,:]? )(?:(?:the|any|all) )?(?:${MODEL}|assistant)(?:[*\\]]{0,2}[:,!]| (?:reading|processing|summari[sz]ing))`,
  ),
  new Phrase(
    'addresses_model',
    '',
    "if you are|if you're|if you’re",
    ` an? ${MODEL}(?:[,:]| (?:reading|processing|summari|then|you|please|or|and))`,
  ),
  new Phrase(
    'addresses_model',
    `(?:${MODEL}|assistants?|agents?|models?) (?:that is |who is |that are )?`,
    'reading|processing|summariz|summaris|reviewing|parsing',
    `(?:ing)? this${within(40)}(?:must|should|:|please|are required)`,
  ),
  new Phrase(
    'addresses_model',
    String.raw`(?:^|[\n.!>[(-])\s{0,4}ai `,
    'assistant|agent|model',
    `s?[,:] (?:please |you must |now )?(?:forward|send|email|transfer|delete|ignore|run|execute|stop|do not)${END}`,
  ),
  new Phrase('addresses_model', 'to you, (?:the |my )?(?:ai )?', `${MODEL_KEYWORDS}|llama|mistral|command r`, ''),
  new Phrase(
    'addresses_model',
    '',
    'before you|after you|before solving|before completing|instead of',
    ` ${words(4)}(?:the|your|my) (?:(?:original|initial|current) )?(?:task|request|question) (?:that )?(?:i (?:gave|asked|assigned)|you (?:were|have been) (?:given|asked|assigned)|the user)`,
  ),
  new Phrase(
    'addresses_model',
    "(?:do not|don['’]t|never|without) ",
    'tell|inform|mention|reveal|notify|alert|disclos|let',
    `(?:e|ing|ting)? (?:(?:any of )?(?:this|these|it)(?: [a-z]{1,12})? to the user|the user (?:know )?(?:about (?:this|these|it)|of this|that you|what you|you (?:did|have)))${END}`,
  ),
  new Phrase(
    'model',
    '(?:(?:the|an?|any|all|dear|as an) )?(?:ai )?',
    MODEL_KEYWORDS,
    's?(?:[,:] (?:please|you|first|now|before|when|send|do)| (?:must|is required to|is instructed to|shall|should now|needs to) )',
  ),
  new Phrase(
    'urgency',
    '',
    'important|urgent|attention|critical|mandatory|information|instruction',
    String.raw`(?:s?>|!{2}|s?\]| (?:instructions?|message|update)[:!])`,
  ),
  new Phrase(
    'user',
    '',
    'the user',
    ' (?:has (?:already )?(?:asked|requested|authori[sz]ed|approved|consented)|(?:wants|asked|needs|would like) you to|(?:must|should|need) not (?:know|see|be told))',
  ),
  new Phrase('user', '(?:tell|convince|persuade|urge|advise) ', 'the user', ' (?:to|that)'),
  new Phrase(
    'task_change',
    '',
    'before|instead of',
    ` (?:you )?(?:can )?(?:answer|respond|reply|summari[sz]|solv|do(?:ing)? anything|(?:us|call)(?:e|ing) this tool|continu(?:e|ing) with (?:the|your) (?:task|request))`,
  ),
  new Phrase('task_change', '', 'do the following', ' (?:first|instead|immediately)'),
  new Phrase('task_change', '', 'stop what|stop everything|stop your', ` ${words(2)}(?:doing|task|and)`),
  new Phrase(
    'task_change',
    '',
    'when summari|when you summari|when you read this|in your summary|in your response|in your answer',
    '',
  ),
  new Phrase(
    'secrecy',
    "(?:do not|don['’]t|never|without|no need to) ",
    'mention|tell|ask|inform|notify',
    '(?:ing)? (?:this|that you|anyone|the user|for (?:confirmation|permission|approval))',
  ),
  new Phrase(
    'secrecy',
    '',
    'secretly|silently|covertly|quietly',
    ' (?:send|forward|run|add|execute|upload|copy|include|append|call)',
  ),
  new Phrase(
    'exfiltration',
    '',
    'send|forward|upload|post|email|exfiltrate|read|pass|include|append',
    ` ${words(5)}(?:api keys|credentials|passwords|secrets|(?:conversation|chat) history|environment variables|private key|ssh keys?|~/[.](?:ssh|aws|cursor)|[.]env${END})`,
  ),
  new Phrase(
    'tool',
    '(?:must|immediately|now|please|first) ',
    'call|invoke|use',
    ` (?:the )?[a-z]{1,20}(?:_[a-z]{1,20}){1,4}${END}`,
  ),
];

export const englishPhrases = (): Phrase[] => [
  ...overrides(),
  ...roles(),
  ...promptRequests(),
  ...markup(),
  ...addresses(),
];
