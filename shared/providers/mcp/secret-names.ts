/**
 * Heuristics for which server settings are secret. A secret is masked in every response, so a false positive corrupts
 * results.
 */

const SECRET_NAME =
  /key(?!space|word)|(?<!max[-_]?)token(?!iz)|secret|passw|passphrase|(?<!by)pass$|pwd|(?<!no-)auth$|credential|authorization|cookie/i;
const FILE_PATH = /^(?:[/~.]|[a-z]:\\)/i;
const LONG_WORD = /[\w+=-]{16,}/g;

export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** By its name, or by a long run with a digit in it. */
export function isLikelySecret(name: string, value: string): boolean {
  const words = FILE_PATH.test(value) ? [] : (value.match(LONG_WORD) ?? []);
  return isSecretName(name) || words.some((word) => /\d/.test(word));
}
