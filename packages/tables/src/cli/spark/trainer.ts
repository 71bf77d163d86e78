// Answers one task at a time of the estimators in spark/. No request depends on an earlier one.
import { enableRelaxedSimd } from '@inferloom/compiler/node/relaxed-simd';
import { checkSettings } from '@inferloom/train/settings';
import { toOnnx } from '@inferloom/train/to-onnx';
import { type Answer, type Listener, listen } from './listen';
import { floatsOf, type Network, trainerCache } from './network';
import { predict } from './predict';
import { encodeBatch, plan, summariseBatch } from './prepare';
import { fitBlock, judge, trainBlock } from './rounds';

export function serveTrainer(listener: Listener): void {
  enableRelaxedSimd();
  const trainerOf = trainerCache();
  const answers = {
    check: ({ options }: { options: unknown }) => ({ json: checkSettings(options) }),
    summarise: summariseBatch,
    plan,
    encode: encodeBatch,
    fit: fitBlock,
    train: (request: never, bytes) => trainBlock(trainerOf(request), request, bytes),
    judge: (request: never, bytes) => judge(trainerOf(request), request, bytes),
    predict: (request: never, bytes) => predict(trainerOf(request), request, bytes),
    export: ({ encoding, settings }: Network, bytes) => ({ parts: [toOnnx(encoding, settings, floatsOf(bytes))] }),
  } satisfies Record<string, Answer<never>>;
  const answer: Answer<{ do: keyof typeof answers }> = (request, bytes, signal) =>
    (answers[request.do] as Answer<unknown>)(request, bytes, signal);
  listen(listener, Promise.resolve(answer));
}
