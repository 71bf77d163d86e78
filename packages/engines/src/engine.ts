import type { ModelNeeds, Session } from '@inferloom/core';
import type { Runnable } from '@inferloom/formats/runnable';

export interface Engine<Model extends Runnable = Runnable> {
  open(model: Model, needs?: ModelNeeds): Promise<Session>;
}
