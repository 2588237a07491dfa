/**
 * What secretlint lacks: assignments, password flags, headers, connection strings and incomplete private keys.
 * Each pattern starts with a literal, and either bounds its quantifiers or consumes what they match, so a scan is
 * linear in the length of the text.
 */
import { findLabelledKeys, findSeparatedValues, findVariableKeys } from './labelled-values.ts';
import type { ScanPass, SecretKind, SecretRange } from './secret-range.ts';
import {
  classifyAssignment,
  isLiteralValue,
  isPlainSetting,
  isRandomLooking,
  NAME_SUFFIX,
  type ValueSyntax,
} from './values.ts';

const MAX_NAME_CHARACTERS = 64;
const MAX_LOOKBEHIND_CHARACTERS = 80;
/** Text between two quotes may lie outside a string, and the review must not mask commands. */
const MAY_BE_COMMANDS = /^\s|^(?=.*\s).*[;|&]/;
/** A quoted value, in which the quotes may be escaped, or one shell word. */
const VALUE =
  /\\"([^"\n]{0,4096}?)\\"|"((?:[^"\\\n]|\\.){0,4096})"|'([^'\n]{0,4096})'|["']?((?:[^\s"'`;&|<>\\]|\\[^\snrt"]){1,4096})/y;

interface Value {
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly isQuoted: boolean;
}

function readValue(text: string, index: number): Value | null {
  VALUE.lastIndex = index;
  const [, escapeQuoted, doubleQuoted, singleQuoted, word] = VALUE.exec(text) ?? [];
  const content = escapeQuoted ?? doubleQuoted ?? singleQuoted ?? word;
  if (content === undefined) return null;
  // The `d` flag would give these offsets, at several times the cost of the match.
  const closingLength = escapeQuoted === undefined ? (word === undefined ? 1 : 0) : 2;
  const end = VALUE.lastIndex - closingLength;
  const start = end - content.length;
  const value = { text: content, start, end, isQuoted: start > index };
  return value.isQuoted && (MAY_BE_COMMANDS.test(value.text) || isClosingQuote(text, index)) ? null : value;
}

/** Whether the quote at `index` ends a string, as in `grep "password=" file`, judged by the quotes before it. */
function isClosingQuote(text: string, index: number): boolean {
  const preceding = text.slice(Math.max(index - MAX_LOOKBEHIND_CHARACTERS, 0), index);
  const quote = text[index] ?? '';
  const opening = preceding.lastIndexOf(quote);
  if (quote === '\\' || opening < 0 || preceding.includes('\n', opening)) return false;
  return /^[\s=(]?$/.test(preceding[opening - 1] ?? '') && /[\w^-]/.test(preceding[opening + 1] ?? '');
}

const ASSIGNMENT = new RegExp(
  String.raw`((?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|_pat|auth|sig(?:nature)?|credentials?|mnemonic|seed_phrase)${NAME_SUFFIX})` +
    String.raw`((?:\\?["'])?\]?[ \t]{0,20}(?:=>|:=|=(?!=)|:(?!:))[ \t]{0,20}| is:? |[ \t]{1,8}(?=[^\s=:-]))`,
  'gi',
);
const NAME_CHARACTER = /[\w.-]/;

/** Null where `name`, `separator` and `value` are not an assignment, as in prose. */
function getValueSyntax(name: string, separator: string, value: Value, text: string): ValueSyntax | null {
  const isFlag = name.startsWith('-');
  // The two branches of a conditional expression.
  if (/^["'] :/.test(separator) && text[value.start - 1] === "'") return null;
  if (separator.startsWith(' is')) return value.isQuoted ? 'string' : 'bare';
  if (separator.trim() === '') {
    if (isFlag) return 'shell';
    if (value.isQuoted && /^password$/i.test(name) && text[value.start - 1] === "'") return 'string';
    return name.includes('_') && isRandomLooking(value.text) ? 'bare' : null;
  }
  // `connect(password=value)` is a keyword argument, and `PWD=` is the working directory unless it follows `;`.
  const isArgument = !value.isQuoted && /\(|[,)]:?$/.test(value.text);
  const isShellName = isFlag || !/[a-z]/.test(name);
  if (separator === '=' && !isArgument) {
    if (isShellName) return 'shell';
    if (!value.isQuoted && /(?:password|pwd)$/i.test(name) && !/pass|pw|\./i.test(value.text)) return 'shell';
  }
  return value.isQuoted ? 'string' : 'bare';
}

function findAssignments(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  ASSIGNMENT.lastIndex = 0;
  for (let match; (match = ASSIGNMENT.exec(text));) {
    const [, keyword = '', separator = ''] = match;
    let nameStart = match.index;
    while (nameStart > match.index - MAX_NAME_CHARACTERS && NAME_CHARACTER.test(text[nameStart - 1] ?? ''))
      nameStart -= 1;
    const name = text.slice(nameStart, match.index + keyword.length);
    // `$TOKEN` and `${TOKEN:-x}` read a variable.
    if (/\$\{?$/.test(text.slice(Math.max(nameStart - 2, 0), nameStart)) && !separator.includes('='))
      continue;
    const value = readValue(text, ASSIGNMENT.lastIndex);
    const syntax = value && getValueSyntax(name, separator, value, text);
    if (!value) continue;
    const literal = syntax === 'bare' ? value.text.replace(/[,.)}]{1,4}$/, '') : value.text;
    const kind = syntax && classifyAssignment(name, literal, syntax);
    if (kind) ranges.push({ kind, start: value.start, end: value.start + literal.length });
    // A long word is read once, however many keywords it contains.
    if (kind || (!value.isQuoted && value.text.length > 256)) ASSIGNMENT.lastIndex = value.end;
  }
  return ranges;
}

/** The arguments of one simple command, up to the flag that follows. */
const ARGUMENTS = String.raw`(?=\s)(?:[^\n;|&]|(?<=\\)\n){0,300}?\s`;
const USER_NAME = String.raw`[^\s:%"']{0,100}`;

/** Each pattern starts at a word boundary, and ends where a password starts. */
const PASSWORD_PREFIXES = [
  String.raw`(?:mysql[a-z]{0,8}|mariadb(?:-[a-z]{1,8})?|7z[az]?|(?:un)?rar)${ARGUMENTS}-p(?=\S)`,
  String.raw`(?:sshpass(?: -[a-oq-z]\S{0,40})? {1,4}|(?:mongo[a-z]{0,8}|login)${ARGUMENTS})-p[ =]?`,
  String.raw`(?:redis|valkey)-cli${ARGUMENTS}-a `,
  String.raw`(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)${ARGUMENTS}-P ?`,
  String.raw`(?:ldap[a-z]{3,8}|add-generic-password)${ARGUMENTS}-w `,
  String.raw`secret set${ARGUMENTS}(?:-b|--body)[ =]`,
  String.raw`(?:curl|https?|xh)${ARGUMENTS}(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =]|(?:-a|--auth) )["']?${USER_NAME}:`,
  String.raw`smbclient${ARGUMENTS}-U ?["']?${USER_NAME}%`,
  String.raw`htpasswd -[a-zA-Z]{0,3}b[a-zA-Z]{0,3}(?: [^\s;|&]{1,100}){1,2} (?=[^\s;|&])`,
  String.raw`(?:twine|cypher-shell)${ARGUMENTS}-p `,
  String.raw`(?:openssl (?:enc|aes[\w-]{0,12})|nuget push)${ARGUMENTS}-k (?!pass:)`,
  String.raw`(?:ssh-keygen${ARGUMENTS}-[NP]|ipmitool${ARGUMENTS}-P|snmp[a-z]{3,8}${ARGUMENTS}-[AX]) `,
  String.raw`(?:mysqladmin|nmcli)${ARGUMENTS}password `,
  String.raw`(?:user-secrets set|rabbitmqctl (?:add_user|change_password)) [^\s;|&]{1,100} `,
  String.raw`net use${ARGUMENTS}/user:[^\s;|&]{1,100} (?!/)`,
  String.raw`lftp${ARGUMENTS}-u [^\s,]{1,100},`,
  String.raw`ConvertTo-SecureString (?:-String )?`,
  String.raw`(?:IDENTIFIED|identified) (?:(?:WITH|with) \w{1,40} )?(?:BY|by) (?=\\?["'])`,
  String.raw`(?:echo|printf)(?: -n| '%s')? (?=[^\n|]{1,200}\|[^\n;|&]{0,200}?(?:--password-stdin|--with-token|sudo -S|chpasswd))`,
];
const PASSWORD_PREFIX = new RegExp(
  String.raw`\b(?:${PASSWORD_PREFIXES.join('|')})|-(?:pass(?:in|out|word)?|k) pass:`,
  'g',
);

function findPasswordArguments(text: string): SecretRange[] {
  return [...text.matchAll(PASSWORD_PREFIX)].flatMap((match) => {
    const value = readValue(text, match.index + match[0].length);
    if (!value || !isLiteralValue(value.text) || value.text.startsWith('-')) return [];
    return { kind: 'password', start: value.start, end: value.end };
  });
}

/** Each ends in `-`, `_` or `.`. */
const TOKEN_PREFIX = String.raw`sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[abprs]-|ya29\.|GOCSPX-|hv[sb]\.|do[por]_v1_|sq[apu]_`;

/**
 * The only capture group of `pattern` is the secret. `prefilter` matches wherever `pattern` does, and is several times
 * faster because it starts at a rare character.
 */
type Capture = readonly [
  kind: SecretKind,
  pattern: RegExp,
  isSecret?: (value: string) => boolean,
  prefilter?: RegExp,
];

const CAPTURES: readonly Capture[] = [
  [
    'credential',
    /authorization\\?["']?[ \t]{0,4}[:=,][ \t]{0,4}\\?["']?(?:bearer|basic|token|bot|apikey|key|negotiate|ntlm|oauth)[ \t]{1,4}([^\s"'`\\;&|<>,]+)/dgi,
    (value) => !/^(?:token|header|auth\w*|scheme)\W?$/i.test(value),
  ],
  ['credential', /(?:authorization["']?: ?["']?|bearer )([\w.~+/=-]{16,})/dgi, (value) => /\d/.test(value)],
  [
    'credential',
    /(?:cookie: ?|--cookie[ =]["']?)([\w.-]{1,64}=[\w.%+/=:-]+(?:; [\w.-]{1,64}=[\w.%+/=:-]+){0,50})/dgi,
    (value) => value.length >= 12,
  ],
  ['password', /:\/\/[^\s/:"'`]{0,100}:(?!\d{1,5}[/?#,])([^\s/"'`]{1,256}|[^\s@"'`]{1,256})@[\w[$]/dg],
  ['token', /:\/\/([\w-]{20,256})(?::(?:x-oauth-basic)?)?@/dg, isRandomLooking],
  ['password', /:([^\s:"'`]{1,100})@(?:tcp|unix)\(/dg],
  ['password', /\b(?:sqlplus|expdp|impdp|sqlldr) (?:-\w{1,8} )?\w{1,100}\/([^\s@"'`;|&]{1,100})/dg],
  ['token', /(?:discord(?:app)?\.com\/api\/webhooks\/\d{1,24}\/|\/bot\d{6,12}:)([\w-]{30,})/dg],
  // SonarQube takes a token as its login.
  ['token', /sonar\.login["']?[ \t]{0,4}[=:][ \t]{0,4}["']?([\w-]{20,256})/dgi, isRandomLooking],
  // The second of a user name and a password: `auth=("user", "password")`, `HTTPBasicAuth("user", "password")`.
  [
    'password',
    /[([](?<=auth["']?[ \t]{0,4}[=:][ \t]{0,4}[([]|(?:(?:basic|digest|proxy|ntlm)_?auth|(?:network|password)credentials?|passwordauthentication|credentials\.basic)\()\s{0,40}(?:\\?["'][^"'\n]{0,100}["']|[\w.]{1,64}),\s{0,40}\\?["']([^\s"'`\\;|&]{1,256})\\?["'](?=,?\s{0,40}[)\].])/dgi,
    (value) => !/^(?:basic|bearer|digest|jwt|oauth2?|session|token)$/i.test(value),
  ],
  ['private key', /(AGE-SECRET-KEY-1[A-Z\d]{20,})/dg],
  ['token', /(?<![\w-])(eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*)/dg],
  // Secretlint requires a token's exact length, which a truncated token or a new format does not have.
  [
    'token',
    new RegExp(
      String.raw`(?<![\w-])((?:${TOKEN_PREFIX}|pypi-AgE|AIza)[\w-]{12,}|(?:AKIA|ASIA)[A-Z0-9]{16}\b)`,
      'dg',
    ),
    (value) => /^[^sh]|^sk_/.test(value) || /\d.*\d|[A-Z].*[A-Z]/.test(value),
    new RegExp(String.raw`[-_.A](?<=${TOKEN_PREFIX}|pypi-|A(?=Iza|[KS]IA))`),
  ],
];

function findCaptures(text: string, [kind, pattern, isSecret, prefilter]: Capture): SecretRange[] {
  if (prefilter?.test(text) === false) return [];
  const ranges: SecretRange[] = [];
  pattern.lastIndex = 0;
  for (let match; (match = pattern.exec(text));) {
    const [start = 0, end = 0] = match.indices?.[1] ?? [];
    const value = text.slice(start, end);
    if (isLiteralValue(value) && (isSecret?.(value) ?? true)) ranges.push({ kind, start, end });
  }
  return ranges;
}

const KEY_HEADER = /-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----|Private-Lines: \d+/g;
/** One line of base64, after a line break that may be escaped, quoted, commented or HTML, and any PEM header fields. */
const KEY_LINE =
  /(?:[\s"',>#]|\\[rn]|<br ?\/?>|\+(?=\s)|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,100}){0,200}([A-Za-z0-9+/=]+)/y;
const MIN_KEY_LINE_CHARACTERS = 16;
const KEY_FOOTER = /^(?:[\s"',>#+]|\\[rn]|<br ?\/?>|=[\w+/]{4}){0,20}-----END/;

/** One range for each line of a key, so that masking keeps the line numbers of a diff. */
function findPrivateKeys(text: string): SecretRange[] {
  const ranges: SecretRange[] = [];
  for (const header of text.matchAll(KEY_HEADER)) {
    KEY_LINE.lastIndex = header.index + header[0].length;
    for (let match; (match = KEY_LINE.exec(text));) {
      const end = KEY_LINE.lastIndex;
      const { length } = match[1] ?? '';
      if (length < MIN_KEY_LINE_CHARACTERS && !KEY_FOOTER.test(text.slice(end, end + 60))) break;
      ranges.push({ kind: 'private key', start: end - length, end });
    }
  }
  return ranges;
}

/** Whether these match can depend on text that is any distance away. */
export const WHOLE_TEXT_PASSES: ReadonlySet<ScanPass> = new Set([findPrivateKeys, findVariableKeys]);

export const PATTERN_PASSES: readonly ScanPass[] = [
  findPrivateKeys,
  ...CAPTURES.map((capture) => (text: string) => findCaptures(text, capture)),
  findPasswordArguments,
  findAssignments,
  findSeparatedValues,
  findLabelledKeys,
  findVariableKeys,
];

export function findPatternMatches(text: string): SecretRange[] {
  return PATTERN_PASSES.flatMap((pass) => pass(text));
}

/** The value of a setting, a `.netrc` password, or a line that is one long word. */
const SECRET_FILE_VALUE =
  /(?:=[ \t]{0,8}["']?|: {1,8}["']?|password[ \t]{1,8}|^(?=[^\s=]{16,}={0,2}\r?$))([^\s"'`;|&]{8,})/dgm;

/** In a file that is secret by name, any value but a number, a word or a plain address counts as a secret. */
export function findSecretFileValues(text: string): SecretRange[] {
  return [...text.matchAll(SECRET_FILE_VALUE)].flatMap((match) => {
    const [start = 0, end = 0] = match.indices?.[1] ?? [];
    const value = text.slice(start, end);
    const isPlain = isPlainSetting(value) && !match[0].startsWith('password');
    return isPlain || !isLiteralValue(value) ? [] : { kind: 'secret file', start, end };
  });
}
