/** `input` and `prerequisite` are the caller's to fix; `refused` is a rule saying no; `failed` is work gone wrong. */
export type ErrorKind = 'input' | 'prerequisite' | 'refused' | 'failed' | 'timeout';

export interface ErrorData {
  kind: ErrorKind;
  message: string;
  /** The next step, as a sentence. */
  hint?: string;
}

export class PairWatchError extends Error implements ErrorData {
  constructor(
    readonly kind: ErrorKind,
    message: string,
    readonly hint?: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }

  static from({ kind, message, hint }: ErrorData): PairWatchError {
    return new PairWatchError(kind, message, hint);
  }
}

export function errorData(error: unknown): ErrorData {
  if (error instanceof PairWatchError) return { kind: error.kind, message: error.message, hint: error.hint };
  if (error instanceof Error) return { kind: 'failed', message: error.message };
  return isErrorData(error) ? error : { kind: 'failed', message: String(error) };
}

function isErrorData(value: unknown): value is ErrorData {
  return typeof value === 'object' && value !== null && 'kind' in value && 'message' in value;
}

/** The cause and the next step, for places that show a single string. */
export function describeError(error: unknown): string {
  const { message, hint } = errorData(error);
  return hint ? `${message} ${hint}` : message;
}
