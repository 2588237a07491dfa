import { ERRORS, type ErrorCode, type ErrorTable } from './error-codes.ts';

const DEFAULT_STATUS = 422;

/**
 * An expected error: a stable snake_case `code` for programs, and a `message` that names the cause and the next step.
 * The message is safe to show to an agent or in the window. Any other thrown error is an internal error.
 */
export class Refusal extends Error {
  override readonly name = 'Refusal';
  readonly code: string;
  /** The HTTP status that the agent API answers with. */
  readonly status: number;

  constructor(code: ErrorCode, message: string);
  // Only `UncheckedRefusal` exposes `status`.
  constructor(code: string, message: string, status?: number) {
    super(message);
    this.code = code;
    this.status = status ?? (ERRORS as ErrorTable)[code]?.[0] ?? DEFAULT_STATUS;
  }
}

/** The same class, typed to take any code and status: for a refusal that is relayed, and for the library's users. */
export const UncheckedRefusal = Refusal as new (code: string, message: string, status?: number) => Refusal;
export type UncheckedRefusal = Refusal;

export interface RefusalClass<Code extends string> {
  new (code: Code, message: string): Refusal;
  /** The heading of its codes in docs/errors.md. */
  readonly title: string;
  readonly errors: ErrorTable;
}

/** A subclass of `Refusal` that takes the codes of `errors`, so that a provider declares its own. */
export function defineRefusalClass<Code extends string>(
  title: string,
  errors: Readonly<Record<Code, ErrorTable[string]>>,
): RefusalClass<Code> {
  return class extends UncheckedRefusal {
    static readonly title = title;
    static readonly errors = errors;

    constructor(code: Code, message: string) {
      super(code, message, errors[code][0]);
    }
  };
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
