export { createLivenessCheck } from './check';
export { faceCrop } from './crop';
export type {
  LivenessChallenge,
  LivenessCheck,
  LivenessFace,
  LivenessFailure,
  LivenessOptions,
  LivenessPrompt,
  LivenessState,
} from './types';
