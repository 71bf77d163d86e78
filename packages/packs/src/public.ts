// What `inferloom` exports on every platform, beside `createPipeline`.
import { type PipelineBuilder, pipelineBuilder } from '@inferloom/core/builder';
import type { BuiltInStep } from './types';

export * from '@inferloom/runtime/public';
export type { Detection } from '@inferloom/vision/boxes/detections';
export type { Box } from '@inferloom/vision/pixels/image';

/**
 * Writes a config in TypeScript. A miswired step does not compile, and `run` is typed.
 *
 * @example
 * const config = definePipeline({ inputs: { logits: 'tensor' } }, (flow, { logits }) => {
 *   const scores = flow.step('scores', 'tensor.softmax', { in: { tensor: logits } });
 *   return { scores: scores.tensor };
 * });
 */
export const definePipeline: PipelineBuilder<BuiltInStep> = pipelineBuilder();
