// Words and codes that help to read a refusal. Its status, numbers and history decide where none of these match.
const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join('|'), 'i');

const PROMPT =
  /\b(prompt|input|context|conversation|messages|history)(?![[.]\w)|eingabe|kontext|contexte|entrée|entrada|contexto|contesto|контекст|промпт|输入|輸入|上下文|提示词|对话|入力|コンテキスト|プロンプト|입력|컨텍스트|프롬프트/;
const TOO_LONG =
  /too (long|large|big)|exceed|overflow|zu (lang|groß)|überschr|trop long|dépass|demasiado larg|excede|supera|muito long|troppo lung|слишком (длин|больш)|превыш|超长|超長|过长|過長|太长|超过|超過|超出|超限|長すぎ|超え|너무 (길|깁)|초과/;

export const SAYS_OVERFLOW = anyOf(
  new RegExp(`(${PROMPT.source})[^.。:]{0,50}(${TOO_LONG.source})`),
  new RegExp(`(${TOO_LONG.source})[^.。:]{0,40}(${PROMPT.source})`),
  /max(imum)? (context|prompt|input) (length|size|window)|than the (model's )?context|range of input length/,
  /context_?(length|window|size)_?(exceeded|error)|exceed_context|too[ _]many[ _](prompt[ _]|input[ _])?tokens/,
  /reduce the length of the messages|model token limit|tokens \+ `max_new_tokens`/,
);
/** Go's "context" is a call's lifetime, and a timeout's number is no count of tokens. */
export const SAYS_TIMEOUT = /context (deadline|cancel)|\btime[d]?[ -]?out\b|超时/i;
/** Its numbers are counts of tokens. */
export const NAMES_TOKENS = anyOf(
  /token|jeton|токен|トークン|토큰|令牌|词元|詞元|ctx|model_len|seq(uence)?[ _]len/,
  /[ck]ontext|contesto|контекст|上下文|コンテキスト|컨텍스트/,
);
export const NAMES_WINDOW = /[ck]ontext|ctx|model_len|контекст|上下文|コンテキスト|컨텍스트/i;
export const NAMES_CAP = /max_?(completion_|output_?|new_)?tokens|(output|completion) (tokens|length|limit)/i;

export const NAMES_ATTACHMENT = anyOf(
  /(?<![a-z])(images?|imagen|imagem|bild(er)?|vision|multi-?modal|pdfs?|files?|audio|video|pixels?|base64)(?![a-z])/,
  /изображен|图片|图像|圖片|多模态|画像|이미지/,
);
/** It is about one part of the request, and so about neither the whole's size nor the model's existence. */
export const NAMES_PART = anyOf(
  NAMES_ATTACHMENT,
  /(?<![a-z])(tools?|functions?|schema|grammar|pattern|description|roles?|temperature|top_[pk]|signature)(?![a-z])/,
  /effort|reasoning|thinking|budget_tokens|cache_control|response_format|stream_options|stop[ _]sequence|array|工具|ツール/,
  /(messages|input|contents)(\[\d+\]|\.\d+)\.(?!content|parts)[a-z]/,
);

export const SAYS_FILTERED = anyOf(
  /content[ _-]?(filter|polic|management|risk)|moderation|safety(?!_?(identifier|setting))|guardrail|flagged|inappropriate|usage polic/,
  /data_?inspection|prohibited[ _](content|use)|(content|prompt|input).{0,30}prohibited|(?<!case.|in)sensitive/,
  /敏感|违规|不安全|审核/,
);
export const SAYS_BAD_CALL = anyOf(
  /tool_use_failed|output_parse_failed|json_validate_failed|malformed_function_call|tool call validation failed/,
  /(error parsing|failed to parse) (the )?(tool call|model('s)? output)(?! arguments)/,
  /model (generated|produced|emitted|returned|called) (an? )?(invalid|malformed|unknown)/,
);

export const NAMES_MODEL = /(?<![a-z])(model[eol]?s?|modèle|deployment)(?![a-z])|модел|模型|モデル|모델/i;
export const SAYS_NO_MODEL = anyOf(
  /model_?not_?(found|available|supported|exist)|(invalid|unknown|unsupported|no such|no valid)[ _]model|\bModelError/,
  /DeploymentNotFound|model_(decommissioned|deprecated)|not a valid model|(supported|available|valid) (API )?model(s| names| ids)\b ?(are|:)/,
  /\bmodel\b.{0,80}(not (be )?found|(not|n't) exist|is (unknown|invalid)|decommissioned|retired|no longer (available|supported))/,
  /(not allowed to|no|not have) access (to )?(the |this )?model|model is not available in your/,
  /模型.{0,60}不存在|(无效|未知|不存在)的?模型|无可用渠道/,
);

export const SAYS_BAD_KEY = anyOf(
  /API_KEY_INVALID|API[ _-]?key (is )?(not valid|invalid|expired)|(invalid|incorrect|wrong)[ _]api[ _-]?key/,
  /authentication_error/,
);
export const NAMES_KEY = /api[ _-]?key|credential|authenticat|unauthori[sz]ed|schlüssel|clé|clave|ключ|密钥|キー/i;
export const SAYS_NO_CREDIT = anyOf(
  /credit balance is too low|insufficient[ _](account )?(balance|credits?|funds)|CreditsError|usage_not_included/,
  /(out of|no|any|all available) credits|arrearage|余额不足|欠费|残高不足/,
);
/** An allowance that is gone, whatever the status. */
export const SAYS_USED_UP = anyOf(
  /insufficient_quota|usage_limit_reached|UsageLimitError|budget_exceeded|budget has been exceeded/,
  /(reached|exceeded|hit) your [\w -]{0,30}(usage|spending) limit/,
);
/** Enough to tell an allowance from a key. Rate limits use these words too. */
export const NAMES_ALLOWANCE = anyOf(
  /[qc]uota|allowance|usage limit|billing|spending|credits?\b|used up|exhausted|kontingent|guthaben|aufgebraucht|épuisé/,
  /agotad|esgotad|квот|лимит|额度|配额|用量|套餐|上限|限额|クォータ|할당량|한도/,
);
export const NAMES_MONEY = anyOf(SAYS_NO_CREDIT, NAMES_ALLOWANCE, /balance|funds|payment|saldo|solde|баланс|余额/);
export const NAMES_LONG_PERIOD = anyOf(
  /(per|a|this|each)[ _-]?(day|week|month)\b|PerDay|daily|weekly|monthly|today|tomorrow|billing (cycle|period)/,
  /täglich|tages|monat|quotidien|mensu[ae]l|diari[oa]|суточн|дневн|месячн|每[日天周月]|[今本当][日周月]|일일|월간/,
);
export const SAYS_RATE_LIMIT = /rate[ _-]?limit|too many requests|tokens per (min|day)|RESOURCE_EXHAUSTED|throttl/i;

/** The path that sonata added to `base_url`, quoted back. */
export const NAMES_PATH = /(?<![\w.:/-])(\/[\w.-]+)*\/?(chat\/completions|(?<=\/)(messages|responses))(?![\w/])/;
