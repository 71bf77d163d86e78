import type { Spec } from '../spec';
import type { Level } from './builder';

export interface UnitPort {
  /** Messages and metadata use the first. */
  names: string[];
  spec: Spec;
}

/** What a node runs: a model, or a library. */
export interface Unit<In extends UnitPort = UnitPort, Out extends UnitPort = UnitPort> {
  /** For messages, such as `the model "resnet"`. */
  title: string;
  inputs: (In & { isOptional?: boolean })[];
  outputs: Out[];
  /** Adds its steps, fed by these references. Returns a function that gives each output's reference. */
  write(level: Level, name: string, feeds: Map<In, string>): (output: Out) => string;
}

/** The names that a node uses, which are used as the ports where those are not known. */
export interface Usage {
  inputs: string[];
  outputs: string[];
}
