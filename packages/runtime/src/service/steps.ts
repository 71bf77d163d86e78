import { type AnyStep, failure } from '@inferloom/core';
import { type FaceStep, faceSteps } from '@inferloom/faces/index';
import { type TensorStep, tensorSteps } from '@inferloom/steps/index';
import { type VisionStep, visionSteps } from '@inferloom/vision/index';

export type BuiltInStep = TensorStep | VisionStep | FaceStep;

export const builtInSteps: readonly AnyStep[] = [...tensorSteps, ...visionSteps, ...faceSteps];

/** The user's steps come last, so one of theirs keeps its name when a later release builds in the same. */
export function withOwnSteps(own: readonly AnyStep[]): AnyStep[] {
  for (const [index, step] of own.entries()) {
    if (typeof step?.name !== 'string' || typeof step.run !== 'function' || !step.inputs || !step.outputs) {
      throw failure(
        'invalid-config',
        `Item ${index} given to serveSteps is not a step.`,
        'Make it with defineStep: a name, inputs, outputs and run.',
      );
    }
    if (own.slice(0, index).some((other) => other.name === step.name && other !== step)) {
      throw failure('invalid-config', `Two of your steps are named "${step.name}".`, 'Rename one.');
    }
  }
  return [...builtInSteps, ...own];
}
