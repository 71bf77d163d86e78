import type { Head } from './head';
import { blink, type Course, farTurn, type Move, rest, TURN, turn } from './moves';
import { drawChallenges, type Settings } from './options';
import type { LivenessChallenge, LivenessFailure, LivenessPrompt } from './types';

/** Each rest lasts a random time in this range, so that a recording cannot keep time with the prompts. */
const [MIN_REST_MS, MAX_REST_MS] = [400, 1200];
/** A quick turn on a slow stream can look like a jump. A swap of photos does every time. */
const MAX_REPEATS = 2;

/** One random order of challenges, with a rest before each and after the last. */
export class Sequence {
  prompt: LivenessPrompt = 'face-camera';
  done = 0;
  /** How much of the current challenge is done. */
  part = 0;
  isFinished = false;
  readonly #settings: Settings;
  readonly #challenges: LivenessChallenge[];
  #move: Move;
  /** `undefined` during a rest. */
  #challenge: LivenessChallenge | undefined;
  #course: Course | undefined;
  /** How far the head had turned when it was last seen. */
  #angle = 0;
  #deadline: number;
  #repeats = 0;

  constructor(settings: Settings, time: number) {
    this.#settings = settings;
    this.#challenges = drawChallenges(settings);
    this.#move = this.#rest();
    this.#deadline = time + settings.timeoutMs;
  }

  isLate(time: number): boolean {
    return time > this.#deadline;
  }

  watch(head: Head): LivenessFailure | undefined {
    const outcome = this.#move(head);
    if (typeof outcome === 'string') return outcome;
    if (outcome < 1) this.part = outcome;
    else if (!this.#challenge) this.#askNext(head);
    else {
      this.done++;
      this.#askRest(head.time);
    }
    return undefined;
  }

  /** The face did not move smoothly from the last frame, so a challenge under way is asked for again. */
  interrupt(time: number): LivenessFailure | undefined {
    if (!this.#challenge) return undefined;
    if (++this.#repeats > MAX_REPEATS) return 'face-lost';
    this.#askRest(time);
    return undefined;
  }

  /**
   * Calls a head back once it has turned far, or out of sight. It is measured on its way back too, and then asked again
   * if need be.
   */
  steer(head: Head | undefined): void {
    if (!this.#challenge || !this.#course?.side) return;
    if (head) this.#angle = this.#course.side * (head.turn - this.#course.from);
    if (this.#angle < TURN) this.prompt = this.#challenge;
    else if (!head || this.#angle >= farTurn(this.#course)) this.prompt = 'face-camera';
  }

  #askNext(start: Head): void {
    const challenge = this.#challenges[this.done];
    this.isFinished = !challenge;
    if (!challenge) return;
    // A camera sees a person's own left on its right.
    const side = challenge === 'blink' ? 0 : (challenge === 'turn-left') === this.#settings.mirrored ? -1 : 1;
    this.#course = { side, from: start.turn };
    this.#ask(challenge, side ? turn(start, side) : blink(start), start.time);
  }

  #askRest(time: number): void {
    this.#ask(undefined, this.#rest(), time);
  }

  #rest(): Move {
    return rest(MIN_REST_MS + this.#settings.random() * (MAX_REST_MS - MIN_REST_MS), this.#course);
  }

  #ask(challenge: LivenessChallenge | undefined, move: Move, time: number): void {
    this.#challenge = challenge;
    this.prompt = challenge ?? 'face-camera';
    [this.part, this.#angle] = [0, 0];
    this.#move = move;
    this.#deadline = time + this.#settings.timeoutMs;
  }
}
