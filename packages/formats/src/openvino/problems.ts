import { failure, InferloomError, reasonOf } from '@inferloom/core';

const GET_IT_AGAIN = 'If the .xml or its .bin was cut off or altered, get both again.';

/** Ends the translation of a file that OpenVINO would refuse too. */
export function invalid(what: string): never {
  throw failure('invalid-model', `${what}.`, GET_IT_AGAIN);
}

/** Ends the translation of a sound file. */
export function unsupported(what: string): never {
  throw failure(
    'unsupported-model',
    `${what} is not supported.`,
    'See docs/openvino-ir.md for what is. The ONNX file that the IR was made from may run as it is.',
  );
}

/** Puts a place in front of whatever goes wrong in `work`. */
export function within<T>(place: string, work: () => T, remedy?: string): T {
  try {
    return work();
  } catch (thrown) {
    const known = thrown instanceof InferloomError ? thrown : undefined;
    const code = known?.code ?? 'invalid-model';
    const advice = (code === 'invalid-model' && remedy) || known?.remedy;
    throw failure(code, `${place}: ${reasonOf(thrown)}`, advice ?? GET_IT_AGAIN, known ? known.cause : thrown);
  }
}
