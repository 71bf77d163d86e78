import type {
  Config,
  Fields,
  ModelConfig,
  ModelSource,
  TensorInput,
  Timings,
  TypedConfig,
  ValuesOf,
} from '@inferloom/core';
import type { Backend, ModelBackend, Threads } from '@inferloom/engines/choose';
import type { Progress } from '@inferloom/store/host';

export interface BaseOptions<Name extends Backend> {
  /** `auto`, the default, takes the fastest that works. Any other is used, or is an error. */
  backend?: 'auto' | Name;
  /** CPU threads for models. `pipeline.backend` tells how many it got. */
  threads?: number;
  /** On WASM, convolutional networks are compiled for speed. `false` leaves them to ONNX Runtime. */
  compile?: boolean;
  /** Replaces models of the config, by name. */
  models?: Record<string, ModelSource | ModelConfig>;
  /** A folder or URL made by `inferloom pull`, read in place of the hub. */
  mirror?: string | URL;
  /** `false` neither reads nor writes the cache of downloads. */
  cache?: boolean;
  /** How many runs the worker has in hand at a time; the rest wait. The default is 4. */
  concurrency?: number;
  onProgress?(progress: Progress): void;
  /** Stops the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface RunOptions {
  /** Stops the run, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called before a run resolves. */
  onTimings?(timings: Timings): void;
}

/** What was taken, and why. Where models differ, the top level speaks for the first that is not on WASM. */
export interface BackendInfo extends Threads {
  /** `none` when the pipeline has no model. */
  name: Backend | 'none';
  reason: string;
  models: Record<string, ModelBackend>;
}

export interface Pipeline<In = Record<string, unknown>, Out = Record<string, unknown>> {
  /** The inputs stay the caller's: they are copied when this is called, and never changed. */
  run(inputs: In, options?: RunOptions): Promise<Out>;
  /** Ends the worker. Runs that are pending reject. */
  dispose(): Promise<void>;
  readonly backend: BackendInfo;
  /** The kind of each input, as the config declares it. */
  readonly inputs: Fields;
}

/** `createPipeline`, given a platform's options and its forms of an image. */
export interface CreatePipeline<Options, ImageInput> {
  <In extends Fields, Out = unknown>(
    config: TypedConfig<In, Out>,
    options?: Options,
  ): Promise<
    unknown extends Out
      ? Pipeline
      : Pipeline<ValuesOf<In, { image: ImageInput; tensor: TensorInput; vector: Float32Array | number[] }>, Out>
  >;
  /** A config as plain data, or the path or URL of a YAML or JSON file. */
  (config: Config | Record<string, unknown> | string | URL, options?: Options): Promise<Pipeline>;
}
