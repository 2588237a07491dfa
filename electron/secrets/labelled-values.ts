/** Secrets that no plain assignment names: in markup, in prose, or in a variable with an arbitrary name. */
import { isSecretFile } from '../../shared/secrets/files.ts';
import type { SecretKind, SecretRange } from './secret-range.ts';
import { classifyAssignment, isGeneratedKey, isLiteralValue, isPlainSetting } from './values.ts';

/** The range of the group `value` in each match of `pattern` for which `classifyValue` returns a kind. */
function findValues(
  text: string,
  pattern: RegExp,
  classifyValue: (value: string, match: RegExpExecArray) => SecretKind | null,
): SecretRange[] {
  return [...text.matchAll(pattern)].flatMap((match) => {
    const [start = 0, end = 0] = match.indices?.groups?.['value'] ?? [];
    const kind = classifyValue(text.slice(start, end), match);
    return kind ? { kind, start, end } : [];
  });
}

const SEPARATORS = [
  // `**Password:** value`, `<password>value` and `<td>Password</td><td>value`.
  String.raw`:?\*\*:? {1,4}|:?(?:>|(?:<\/?(?:b|strong|td|th|dt|dd|code|span)(?: [^<>]{0,100})?>:?\s{0,20}){1,4})`,
  // A `name` and a `value`, in XML or YAML.
  String.raw`["']?\s{1,40}value(?:=|: )["']?`,
  // A type annotation, or the default of a variable.
  String.raw`(?:: ?(?:str|string|&str) ?=|["']?[\])]? (?:\|\||\?\?|or)) ?["']`,
  // The second argument of `define` or `getenv`.
  String.raw`(?<=\(["'][\w-]{1,64})["'], ?["']`,
];
const SEPARATED_VALUE = new RegExp(
  String.raw`(?:password|passwd|secret|token|key)(?<=(?<name>[\w-]{1,64}))(?:${SEPARATORS.join('|')})(?<value>[^\s"'\x60<>;|&]{6,256})`,
  'dgi',
);

export function findSeparatedValues(text: string): SecretRange[] {
  return findValues(text, SEPARATED_VALUE, (value, { groups }) =>
    classifyAssignment(groups?.['name'] ?? '', value, 'bare'),
  );
}

const KEY_VALUE = String.raw`(?<value>[A-Za-z\d][\w+/-]{15,4096}(?:\.[\w+/-]{16,4096}){0,3}={0,2})`;
const LABELLED_KEY = new RegExp(
  String.raw`(?:passw(?:or)?[dt]|requirepass|secret|token|(?:api|access|private|client|licen[cs]e)[ _-]?key|credential|login)` +
    String.raw`(?=[^;|&/@]{0,40}?[\s"'\x60=:>-](?<![A-Za-z\d]-)${KEY_VALUE}(?![\w@]))`,
  'dgi',
);

/** A generated key shortly after a word such as "password", as in "the password for the portal is …". */
export function findLabelledKeys(text: string): SecretRange[] {
  return findValues(text, LABELLED_KEY, (value) => (isGeneratedKey(value) ? 'credential' : null));
}

const VARIABLE = /=(?<=(?<![\w-])(?<name>[A-Z][A-Z\d_]{0,63})=)["']?(?<value>[^\s"'`;|&<>\\]{8,4096})/dg;
const PUBLIC_VARIABLE_NAME =
  /(?:^|_)(?:ID|SID|SHA\d*|HASH|DIGEST|CHECKSUM|ADDRESS|PUBLIC|PUBLISHABLE)(?:_|$)/;
const WRITTEN_FILE = /(?:>|\btee(?: -a)? ) ?["']?([^\s"';|&<>]{1,256})/g;

/** An environment variable that is set to a generated key, or to any opaque value on its way into a secret file. */
export function findVariableKeys(text: string): SecretRange[] {
  let writesSecretFile: boolean | undefined;
  return findValues(text, VARIABLE, (value, { groups }) => {
    if (PUBLIC_VARIABLE_NAME.test(groups?.['name'] ?? '') || !isLiteralValue(value)) return null;
    if (/^[\w+/=.-]+$/.test(value) && isGeneratedKey(value)) return 'token';
    writesSecretFile ??= text.matchAll(WRITTEN_FILE).some(([, path = '']) => isSecretFile(path));
    return writesSecretFile && !isPlainSetting(value) ? 'credential' : null;
  });
}
