/** The checks of one chain, in the order that they are shown. */
export const CHAIN_CHECKS = [
  'shape',
  'digests',
  'agreement',
  'authority',
  'times',
  'signatures',
  'keys',
] as const;
export type ChainCheck = (typeof CHAIN_CHECKS)[number];

/** `keys` affects the signer verdict, `completeness` the completeness verdict, and every other check integrity. */
export type Check = ChainCheck | 'custody' | 'completeness';

export type Problem = {
  readonly check: Check;
  /** Stable, for programs. */
  readonly code: string;
  /** The invalid field, as a JSON Pointer into the chain or the record. */
  readonly path: string;
  /** It may quote the file, so show it as untrusted text. */
  readonly message: string;
};

const MAX_QUOTED_CHARACTERS = 120;

export function createProblem(check: Check, code: string, path: string, message: string): Problem {
  return { check, code, path, message };
}

export function createCompletenessProblem(code: string, message: string): Problem {
  return createProblem('completeness', code, '', message);
}

/** Truncates and quotes an untrusted `value` for use in a message. */
export function quoteValue(value: string): string {
  const isTruncated = value.length > MAX_QUOTED_CHARACTERS;
  return JSON.stringify(isTruncated ? `${value.slice(0, MAX_QUOTED_CHARACTERS).toWellFormed()}…` : value);
}

/** `/receipt/target` as a message writes it: `receipt.target`. */
export function formatFieldPath(path: string): string {
  return path.slice(1).replaceAll('/', '.');
}

/** Whether the problem kept a signature from being checked at all. */
export function preventsSignatureCheck({ code }: Problem): boolean {
  return code === 'unknown_key' || code === 'unusable_key' || code === 'no_keys';
}
