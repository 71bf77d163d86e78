import type { Image } from '@inferloom/core';
import type { FaceMesh } from '../mesh/types';
import type { Face, TrackedFace } from '../result';

/** Left and right are the person's own. */
export type LivenessChallenge = 'turn-left' | 'turn-right' | 'blink';

/** What to ask of the person now. `face-camera` comes before each challenge, after the last, and once a turn is far enough. */
export type LivenessPrompt = LivenessChallenge | 'face-camera' | 'come-closer' | 'one-person';

export type LivenessFailure =
  /** What was asked was not done in time. */
  | 'timeout'
  /** The head turned the other way, or turned when it was not asked to. */
  | 'wrong-move'
  /** The face turned as a picture does. */
  | 'no-depth'
  | 'face-lost'
  | 'second-face'
  /** Someone else took the face's place. */
  | 'face-changed';

export interface LivenessOptions {
  /** How many turns to ask for: 2 to 10. Both sides are always asked for. The default is 4. */
  turns?: number;
  /** How many blinks to ask for, at random places among the turns: 0 to 10. The default is 1. */
  blinks?: number;
  /** How long the person has for each challenge, and each rest: 2,000 to 60,000. The default is 6,000. */
  timeoutMs?: number;
  /** The frames' own pixels are flipped left to right. A camera's are not, even if CSS mirrors its `<video>`. */
  mirrored?: boolean;
  /** Gives numbers from 0 up to 1, for tests. The default uses `crypto.getRandomValues`. */
  random?(): number;
}

/** A face from a stream of `faces({ mesh: true, track: true, each: faceCrop })`, with or without `nameFaces`. */
export type LivenessFace = TrackedFace & FaceMesh & { crop: Image };

interface Progress {
  /** How many challenges are done. */
  done: number;
  total: number;
  /** From 0 to 1, for a progress bar. It includes the part of a turn that has been made. */
  progress: number;
}

/** `waiting` lasts until one face looks at the camera from near enough. It has no time limit, and cannot fail. */
export type LivenessState = Progress &
  (
    | { status: 'waiting' | 'running'; prompt: LivenessPrompt; reason: null; face: null }
    | { status: 'failed'; prompt: null; reason: LivenessFailure; face: null }
    /** `face` is the person who passed, with the embedding of their best view. Identify this one, not a later frame's. */
    | { status: 'passed'; prompt: null; reason: null; face: Face & { id: number } }
  );

export interface LivenessCheck {
  readonly state: LivenessState;
  /**
   * Takes all the faces of the next frame, and its time in milliseconds, which is `performance.now()` by default.
   * Once the check has passed or failed, its state stays until `restart`.
   */
  update(faces: readonly LivenessFace[], time?: number): LivenessState;
  /** Starts again, with new challenges. */
  restart(): void;
}
