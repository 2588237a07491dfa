/** Recognises credentials by the name that they are stored under, and by the shape of their value. */

const CREDENTIAL_WORD =
  /token|secret|passw(?:or)?d|passphrase|credential|apikey|(?:^|[_.-])(?:key|keys|pass|pwd|pw|pat|auth|authorization|creds?|dsn|jwt|bearer|cookies?|webhook|session)(?:$|[_.-])/i;
/** Names with a credential word that hold none. */
const HARMLESS_NAME =
  /^(?:PWD|TOKENIZERS_PARALLELISM|env_key|signingkey)$|MAX_\w*TOKENS$|(?:store|type|mode|method|helper)$/i;
const IDENTIFIER_NAME = /(?:SHA\d*|COMMIT|REVISION|HASH|DIGEST|VERSION|MODEL|BRANCH)$/i;

const KNOWN_TOKEN =
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|pypi-|hf_|xox[a-z]-|sk-|[sr]k_(?:live|test)_|AIza|ya29\.|dop_v1_|eyJ)(?=[\w.-]*[A-Z\d])[\w.-]{20,}|\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@$]+)@|https?:\/\/([\w-]{20,})@/g;
const ASSIGNMENT =
  /(?<![\w.-])([\w.-]+)(?:"\s*:\s*"|[ \t]*=[ \t]*["']?|:[ \t]+)(?:Authorization: )?(?:(?:bearer|basic|token) )?(?![/~$])([^\s"'`$;,&(){}\\]{6,})/gi;
const FISH_ASSIGNMENT = /\bset (?:-\w+ )+(\w+) /g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]*PRIVATE KEY/;
/** One long word of letters and digits, as random keys are. */
const RANDOM_WORD = /^(?=.*\d)(?=.*[a-z])(?![/.])(?=.*[a-z\d]{20})[\w+/=.-]{32,}$/i;

function isCredentialName(name: string): boolean {
  return CREDENTIAL_WORD.test(name) && !HARMLESS_NAME.test(name);
}

/** The credentials in a configuration file or shell profile, except those assigned to one of `keptNames`. */
export function findCredentials(text: string, keptNames: readonly string[] = []): string[] {
  const assignments = Array.from(
    text.replaceAll(FISH_ASSIGNMENT, '$1=').matchAll(ASSIGNMENT),
    ([, name = '', value = '']) => ({ name, value }),
  );
  const keptValues = assignments.filter(({ name }) => keptNames.includes(name)).map(({ value }) => value);
  const values = new Set([
    ...assignments
      .filter(({ name }) => isCredentialName(name) || /extraheader$/i.test(name))
      .map(({ value }) => value),
    ...(text.match(KNOWN_TOKEN) ?? []),
    ...Array.from(text.matchAll(URL_PASSWORD), ([, password, token]) => password ?? token ?? ''),
  ]);
  return [...values].filter((value) => !keptValues.some((keptValue) => keptValue.includes(value)));
}

export function isCredentialVariable(name: string, value: string): boolean {
  if (HARMLESS_NAME.test(name)) return false;
  return (
    isCredentialName(name) ||
    PRIVATE_KEY.test(value) ||
    findCredentials(value).length > 0 ||
    (RANDOM_WORD.test(value) && !IDENTIFIER_NAME.test(name))
  );
}
