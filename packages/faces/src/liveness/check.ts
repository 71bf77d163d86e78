import type { View } from '../gallery/named-track';
import { faceSize } from '../view';
import { headOf } from './head';
import { checkFrame } from './input';
import { ASIDE } from './moves';
import { readOptions, type Settings } from './options';
import { Person } from './person';
import { Sequence } from './sequence';
import type {
  LivenessCheck,
  LivenessFace,
  LivenessFailure,
  LivenessOptions,
  LivenessPrompt,
  LivenessState,
} from './types';

/** The shorter side of a face's box, in pixels, to start and to go on. A box narrows as its head turns. */
const [SIZE_TO_START, SIZE_TO_GO_ON] = [56, 40];
/** A face that is smaller than this part of the largest is a passer-by's. */
const BACKGROUND = 0.5;
/** Long enough for a turn into profile and back, and for the tracker to recognise the face again. */
const LOST_MS = 2000;

/**
 * The most degrees that a neck turns between two frames. The tracker gives no id while it checks a face whose look has
 * suddenly changed, and with a large step too, that is how a swap of photos looks.
 */
const maxStep = (frameMs: number, hasId: boolean): number => 12 + (hasId ? 0.12 : 0.02) * Math.min(frameMs, 200);

function foremost(faces: readonly LivenessFace[]): LivenessFace[] {
  const largest = faces.reduce((most, { box }) => Math.max(most, faceSize(box)), 0);
  return faces.filter(({ box }) => faceSize(box) >= BACKGROUND * largest);
}

interface Attempt {
  person: Person;
  sequence: Sequence;
  /** When the person was last seen for certain. */
  seen: number;
  turn: number;
}

class Check implements LivenessCheck {
  state: LivenessState;
  readonly #settings: Settings;
  /** Outlasts a restart, since the tracker seldom embeds a face that it knows. */
  #person: Person | undefined;
  #attempt: Attempt | undefined;
  #time = Number.NEGATIVE_INFINITY;

  constructor(settings: Settings) {
    this.#settings = settings;
    this.state = this.#waiting('face-camera');
  }

  restart(): void {
    this.#attempt = undefined;
    this.#time = Number.NEGATIVE_INFINITY;
    this.state = this.#waiting('face-camera');
  }

  update(faces: readonly LivenessFace[], time = performance.now()): LivenessState {
    checkFrame(faces, time, this.#time);
    const [near, frameMs] = [foremost(faces), time - this.#time];
    this.#time = time;
    if (this.#attempt && this.state.status === 'running') this.state = this.#goOn(this.#attempt, near, frameMs);
    else {
      this.#notice(near);
      if (this.state.status === 'waiting') this.state = this.#start(near);
    }
    return this.state;
  }

  /** Keeps the embedding of whoever may take the check next. */
  #notice(near: LivenessFace[]): void {
    const face = near.find(({ id }) => id === this.#person?.id) ?? near[0];
    if (!face || face.id === null || (face.id === this.#person?.id && this.#person.judge(face) === 'same')) return;
    this.#person = new Person(face);
    this.#person.judge(face);
  }

  #start([face, other]: LivenessFace[]): LivenessState {
    if (other) return this.#waiting('one-person');
    if (face && faceSize(face.box) < SIZE_TO_START) return this.#waiting('come-closer');
    const person = this.#person;
    const head = face && headOf(face, this.#time);
    if (!head || !person?.view || face.id !== person.id || Math.abs(head.turn) > ASIDE)
      return this.#waiting('face-camera');
    this.#attempt = { person, sequence: new Sequence(this.#settings, this.#time), seen: this.#time, turn: head.turn };
    return { ...this.#waiting('face-camera'), status: 'running' };
  }

  #goOn(attempt: Attempt, near: LivenessFace[], frameMs: number): LivenessState {
    const reason = this.#watch(attempt, near, frameMs);
    const { done, part, prompt, isFinished } = attempt.sequence;
    const { total } = this.state;
    const common = { done, total, progress: (done + part) / total, prompt: null, reason: null, face: null };
    if (reason) return { ...common, status: 'failed', reason };
    if (!isFinished) return { ...common, status: 'running', prompt };
    const { box, score, landmarks } = near[0] as LivenessFace;
    const { id, view } = attempt.person;
    return { ...common, status: 'passed', face: { id: id as number, box, score, landmarks, ...(view as View) } };
  }

  #watch(attempt: Attempt, [face, other]: LivenessFace[], frameMs: number): LivenessFailure | undefined {
    const { person, sequence, seen, turn } = attempt;
    const time = this.#time;
    if (time - seen > LOST_MS)
      return face && face.id !== null && person.judge(face) !== 'same' ? 'face-changed' : 'face-lost';
    if (other) return 'second-face';
    if (sequence.isLate(time)) return 'timeout';
    const isNear = face && faceSize(face.box) >= SIZE_TO_GO_ON;
    const head = isNear ? headOf(face, time) : undefined;
    sequence.steer(head);
    if (!isNear) return undefined;
    const verdict = person.judge(face);
    if (verdict === 'other') return 'face-changed';
    const isSame = verdict === 'same';
    if (!head) return undefined;
    attempt.turn = head.turn;
    const reason = Math.abs(head.turn - turn) > maxStep(frameMs, isSame) ? sequence.interrupt(time) : undefined;
    if (reason || !isSame) return reason;
    attempt.seen = time;
    return sequence.watch(head);
  }

  #waiting(prompt: LivenessPrompt): LivenessState & { status: 'waiting' | 'running' } {
    const total = this.#settings.turns + this.#settings.blinks;
    return { status: 'waiting', prompt, done: 0, total, progress: 0, reason: null, face: null };
  }
}

/**
 * Asks one person for a random order of head turns and blinks. It stops a print, or a still on a screen. It does not
 * stop a played video that fits, an injected camera, a mask, or a page that lies to its server.
 *
 * @example
 * const pipeline = await createPipeline(faces({ mesh: true, track: true, each: faceCrop }));
 * const check = createLivenessCheck();
 * for await (const frame of pipeline.stream(video)) {
 *   const state = check.update(frame.faces);
 *   if (state.status === 'passed') return gallery.identify(state.face);
 *   show(state.prompt ?? state.reason);
 * }
 */
export function createLivenessCheck(options: LivenessOptions = {}): LivenessCheck {
  return new Check(readOptions(options));
}
