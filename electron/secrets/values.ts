/** Decides whether a value is a secret from its form and from the name that it is assigned to. */
import type { SecretKind } from './secret-range.ts';

/** `shell` is `NAME=value` or `--name value`, `string` is a quoted literal, and `bare` may be an expression in code. */
export type ValueSyntax = 'shell' | 'string' | 'bare';

const PASSWORD_NAME =
  /(?:password|passwd|passphrase|mnemonic|seed_phrase|(?:^|_|ssh|store|key|require)pass|_pwd?|^pwd)$/;
const TOKEN_NAME =
  /(?:secret|token|_pat|(?:api|secret|private|access|auth|signing|encryption|master|licen[cs]e|account|app|client|service|admin|role|subscription|deploy)_?key)$/;
const AMBIGUOUS_NAME = /(?:(?:^|_)(?:key|auth|sig|signature)|credentials?)$/;
const NON_SECRET_NAME =
  /(?:^|_)(?:no|ask|with|use|has|is|show|prompt|skip|require|next|page|pagination|continuation|cursor|sync|cancel|cancellation|max|eos|bos|pad|public|publishable|idempotency|cache|primary|foreign|sort|partition|object|s3|first|second|render)_[a-z]+$/;
/** An environment or version at the end of a name, as in `API_KEY_PROD`. */
export const NAME_SUFFIX = String.raw`(?:_(?:base|prod|production|dev|staging|live|test|old|new|value|\d{1,2}))?`;
const TRAILING_SUFFIX = new RegExp(`${NAME_SUFFIX}$`);

/** Command substitution is code, which the review must never mask. */
const EXPANSION = /\$[({]|`|^\$[A-Za-z_]\w*(?:$|[^\w$!@#%^&*])|^\$\d$|^%\w+%?$|\{\{|^\{.*\}$|^<|^\[secret/;
const PLACEHOLDER =
  /^(?:true|false|null|none|nil|undefined|yes|no|on|off|required|optional|redacted|string|[x*.•…_-]+|(?:your|insert|replace)[_ -].*|.*[_-]here|(?:[a-z]{2,4}[_-]){1,2}(?:x+|\.{3}|…|\*+))$/i;
const PATH_OR_FLAG = /^--[a-z]|^(?:~|\.{1,2})\/|^\/[a-z._-]+(?:\/|$)|^[a-z]:\\|^(?:file|env|id)[:=]/i;
const CODE_EXPRESSION =
  /[([{]|^[a-z_$][\w$]*(?:[?!]?\.[a-z_$][\w$]*)+!?$|^(?:u?int|[uif]|base|sha|utf)\d+\w*$/i;

const PLAIN_SETTING = /^(?:[\d.]+|[a-z.-]+(?::\d+)?|[a-z]+:\/\/[\w.:-]+[a-z/]*),?$/;
/** Runs of one character class per character. Random base62 has about 0.62, and camel case about 0.3. */
const MIN_ALTERNATION_RATIO = 0.45;

/** Whether `value` is literal data, and not a variable reference, a placeholder, a file path or a flag. */
export function isLiteralValue(value: string): boolean {
  return value.length >= 3 && !EXPANSION.test(value) && !PLACEHOLDER.test(value) && !PATH_OR_FLAG.test(value);
}

/** Whether `value` is a number, a word or an address with no credentials in it. */
export function isPlainSetting(value: string): boolean {
  return PLAIN_SETTING.test(value);
}

/** Whether `value` has a run of 16 or more letters and digits with both in it, as generated keys do. */
export function isRandomLooking(value: string): boolean {
  return (value.match(/[A-Za-z0-9+]{16,}/g) ?? []).some((run) => /\d/.test(run) && /[a-z]/i.test(run));
}

/**
 * Whether `value` has a run of 16 or more characters in which upper case, lower case and digits alternate as often as
 * in a generated key. An identifier such as `UserProfileV2Handler` and a hexadecimal digest do not.
 */
export function isGeneratedKey(value: string): boolean {
  return (value.match(/[A-Za-z0-9]{16,}/g) ?? []).some(
    (run) =>
      [/\d/, /[a-z]/, /[A-Z]/].every((characterClass) => characterClass.test(run)) &&
      (run.match(/\d+|[a-z]+|[A-Z]+/g) ?? []).length >= run.length * MIN_ALTERNATION_RATIO,
  );
}

function toSnakeCase(name: string): string {
  return name
    .replaceAll(/(?<=[a-z0-9])(?=[A-Z])|[.-]/g, '_')
    .toLowerCase()
    .replace(TRAILING_SUFFIX, '');
}

function isPasswordValue(value: string, syntax: ValueSyntax): boolean {
  if (syntax === 'shell') return true;
  if (syntax === 'string')
    return value.length >= 4 && !(/pass(?:word|phrase)?\b/i.test(value) && /^[a-z _.,:-]+$/i.test(value));
  return value.length >= 6;
}

function isTokenValue(value: string, syntax: ValueSyntax): boolean {
  if (syntax === 'shell') return value.length >= 6;
  if (/\s/.test(value)) return false;
  return (
    (value.length >= 8 && /\d/.test(value)) ||
    (syntax === 'string' && /^(?=.*[a-z])(?=.*[A-Z]).{24}/.test(value))
  );
}

/** The kind of secret that `value` is when it is assigned to `name`, or null if it is none. */
export function classifyAssignment(name: string, value: string, syntax: ValueSyntax): SecretKind | null {
  // A bare value with no digit or symbol is an identifier or a word. That is most assignments in source code.
  if (syntax === 'bare' && !/\d|.[!@#%^*]/.test(value)) return null;
  const snakeName = toSnakeCase(name);
  const isPassword = PASSWORD_NAME.test(snakeName);
  const isToken = TOKEN_NAME.test(snakeName);
  if (!isPassword && !isToken && !AMBIGUOUS_NAME.test(snakeName)) return null;
  if (NON_SECRET_NAME.test(snakeName) || !isLiteralValue(value)) return null;
  if (syntax === 'bare' && CODE_EXPRESSION.test(value)) return null;
  // `PASS=100` counts passing tests.
  if (snakeName === 'pass' && /^[\d.%]+m?s?$/.test(value)) return null;
  if (isPassword) return isPasswordValue(value, syntax) ? 'password' : null;
  if (isToken) return isTokenValue(value, syntax) ? 'token' : null;
  // A bare `key` usually names a cache entry or an object, which has a separator in it.
  const isVariable = syntax === 'shell' && /^[A-Z][A-Z\d_]*_KEY/.test(name);
  if (isVariable && value.length >= 12 && /\d/.test(value)) return 'token';
  return isRandomLooking(value) &&
    /^[\w+/=%-]+$/.test(value) &&
    (snakeName !== 'key' || /^[\w+=]+$/.test(value))
    ? 'token'
    : null;
}
