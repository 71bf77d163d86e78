/** Stable names for what can go wrong. `docs/reference/errors.md` explains each. */
export type ErrorCode =
  | 'invalid-config'
  | 'invalid-options'
  | 'invalid-input'
  | 'invalid-image'
  | 'tensor-mismatch'
  | 'file-error'
  | 'download-failed'
  | 'hash-mismatch'
  | 'invalid-model'
  | 'unsupported-model'
  | 'backend-unavailable'
  | 'step-failed'
  | 'worker-failed'
  | 'device-lost'
  | 'no-face'
  | 'poor-face'
  | 'unknown-person'
  | 'name-taken'
  | 'face-taken'
  | 'space-mismatch'
  | 'uncalibrated'
  | 'invalid-gallery'
  | 'storage-failed'
  | 'server-unavailable'
  | 'server-mismatch'
  | 'unauthorised'
  | 'forbidden'
  | 'not-found'
  | 'over-limit'
  | 'overloaded'
  | 'deadline-exceeded'
  | 'cancelled'
  | 'no-content'
  | 'disposed'
  | 'internal';

/** Where an error belongs. Lines and columns count from 1. */
export interface Place {
  file?: string;
  line?: number;
  column?: number;
  /** The config key, such as `steps.found.with.minScore`. */
  key?: string;
  /** The step's name, after those of its groups: `people.crop`. */
  step?: string;
  model?: string;
  input?: string;
}

export interface Problem {
  /** What went wrong. */
  reason: string;
  /** What to do about it. */
  remedy: string;
  where?: Place;
}

export interface ErrorDetails extends Problem {
  /** Every fault of a config, when there are several. */
  problems?: Problem[];
  cause?: unknown;
}

export interface SerialisedError extends Problem {
  code: ErrorCode;
  message: string;
  problems?: Problem[];
}

const BRAND = Symbol.for('inferloom.error');

/** The one error class. `message` joins the place, the reason and the remedy. */
export class InferloomError extends Error {
  override readonly name = 'InferloomError';
  readonly code: ErrorCode;
  readonly reason: string;
  readonly remedy: string;
  readonly where: Place;
  readonly problems: Problem[];

  constructor(code: ErrorCode, details: ErrorDetails) {
    const { problems = [], cause } = details;
    const lines = problems.length > 1 ? [details.reason, ...problems.map(describe)] : [describe(details)];
    super(lines.join('\n  '), cause === undefined ? undefined : { cause });
    this.code = code;
    this.reason = details.reason;
    this.remedy = details.remedy;
    this.where = details.where ?? {};
    this.problems = problems;
    Object.defineProperty(this, BRAND, { value: true });
  }

  /** Each bundle has its own copy of this class, so `instanceof` checks a shared symbol. */
  static override [Symbol.hasInstance](value: unknown): value is InferloomError {
    return typeof value === 'object' && value !== null && BRAND in value;
  }

  static fromJSON(json: SerialisedError, cause?: unknown): InferloomError {
    return new InferloomError(json.code, { ...json, cause });
  }

  toJSON(): SerialisedError {
    const { code, message, reason, remedy, where, problems } = this;
    return { code, message, reason, remedy, where, ...(problems.length > 0 && { problems }) };
  }
}

function describe({ reason, remedy, where = {} }: Problem): string {
  const { file, line, column, key, step, model, input } = where;
  const position = file && [file, line, column].filter(Boolean).join(':');
  const named = [step && `step "${step}"`, model && `model "${model}"`, input && `input "${input}"`];
  const subject = key || named.filter(Boolean).join(', ');
  return [position, subject, `${reason} ${remedy}`].filter(Boolean).join(': ');
}

/** The text of anything thrown, as a sentence. Native code throws bare numbers and strings too. */
export function reasonOf(thrown: unknown): string {
  if (thrown instanceof InferloomError) return thrown.reason;
  const text = String((thrown as Error | null)?.message ?? thrown).trim();
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

/** Adds a place to an InferloomError. Anything else is wrapped in one, with the given code and remedy. */
export function locate(thrown: unknown, where: Place, code: ErrorCode, remedy: string): InferloomError {
  if (thrown instanceof InferloomError) {
    const details = { ...thrown.toJSON(), where: { ...where, ...thrown.where }, cause: thrown.cause };
    return new InferloomError(thrown.code, details);
  }
  return new InferloomError(code, { reason: reasonOf(thrown), remedy, where, cause: thrown });
}

/** Shorthand for the common case: `throw failure('invalid-input', 'It is empty.', 'Pass a photo.')`. */
export function failure(code: ErrorCode, reason: string, remedy: string, cause?: unknown): InferloomError {
  return new InferloomError(code, { reason, remedy, cause });
}

/** Starts the reason of a `device-lost` error that a new device would run into as well. */
export const GPU_REFUSED = 'The GPU refused some work';
