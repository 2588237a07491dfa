export type Json = null | boolean | number | string | readonly Json[] | JsonObject;

/** A member that is `undefined` is left out of every serialisation and digest. */
export type JsonObject = { readonly [key: string]: Json | undefined };

/** For text from a provider, which may hold a lone surrogate that canonical JSON would refuse. */
export function toWellFormedJson<T extends Json>(value: T): T {
  if (!/\\ud[89a-f]/.test(JSON.stringify(value))) return value;
  return JSON.parse(
    JSON.stringify(value, (_key, member: unknown) =>
      typeof member === 'string' ? member.toWellFormed() : member,
    ),
  ) as T;
}
