// What `inferloom/worker` exports on every platform, beside `serveSteps`.
export type { Image, ImageAccess, Kind, Model, Shader, Step, Tensor } from '@inferloom/core';
export { InferloomError } from '@inferloom/core/errors';
export { defineStep, drop } from '@inferloom/core/step';
export { toMemory } from '@inferloom/core/values/storage';
