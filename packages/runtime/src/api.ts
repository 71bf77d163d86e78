import type {
  Config,
  Fields,
  GraphStep,
  InferloomError,
  ModelConfig,
  ModelNames,
  ModelSource,
  RunOn,
  TensorInput,
  Timings,
  TypedConfig,
  ValuesOf,
} from '@inferloom/core';
import type { Backend, ModelBackend, Threads } from '@inferloom/engines/opened';
import type { Progress } from '@inferloom/store/host';
import type { Trace } from './trace/types';

export interface RemoteServer {
  /** Where `inferloom serve` answers. */
  url: string | URL;
  /** A bearer token. A function is called for each request, so that it can give a fresh one. */
  token?: string | (() => string | Promise<string>);
  /** How long to wait for an answer. The default is 10,000. */
  timeoutMs?: number;
  /** What a step with `runOn: server` does while the server is slow or gone. The default is `fail`. */
  fallback?: 'local' | 'fail';
}

/** Where a step that may be offloaded runs now, and why. */
export interface Placement {
  step: string;
  on: 'local' | 'server';
  reason: string;
}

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
  /** How many runs the worker executes at a time; the rest wait. The default is 4. */
  concurrency?: number;
  /** The server for steps with `runOn: server` or `auto`. Without it, nothing leaves the device. */
  server?: RemoteServer;
  /** Overrides the config's `runOn`, by the name of a step or group. */
  runOn?: Record<string, RunOn>;
  /** Resolves as soon as a stream can start, while the models of its deferred groups load on. See `ready`. */
  early?: boolean;
  /** Called when a step moves to the server or back. */
  onPlacement?(placement: Placement): void;
  /** Called with the size of each request's body as it leaves for the server, whether or not an answer comes. */
  onSend?(bytes: number): void;
  onProgress?(progress: Progress): void;
  /** Called when a worker is replaced, with the error that ended it, such as `worker-failed` or `device-lost`. */
  onRestart?(error: InferloomError): void;
  /** Stops the load, which then rejects with the signal's reason. */
  signal?: AbortSignal;
}

export interface RunOptions {
  /** Stops the run, which then rejects with the signal's reason. */
  signal?: AbortSignal;
  /** Called before a run resolves. */
  onTimings?(timings: Timings): void;
  /** Gets a summary of each step's values and each model call, before the run resolves or rejects. It slows the run. */
  onTrace?(trace: Trace): void;
}

export interface StreamOptions<In> {
  /** Ends the stream, which then throws the signal's reason. */
  signal?: AbortSignal;
  /** The pipeline's other inputs, the same for every frame. */
  inputs?: Partial<In>;
  /** Runs every frame of an iterable, and asks for the next only then. By default, all but the newest are dropped. */
  everyFrame?: boolean;
  /**
   * For a recording: gives the time of the frame that was just taken, in milliseconds. Each frame then waits for the
   * deferred work of the last, so that the results do not depend on the machine's speed.
   */
  clock?(): number;
  /** Called before each result. Deferred steps count in the frame that their outputs arrive for. */
  onTimings?(timings: Timings): void;
  /** With this, a frame that fails is reported and skipped. Without it, the failure ends the stream. */
  onError?(error: InferloomError): void;
}

/** The backend that was chosen, and why. Where models differ, the top level describes the first that is not on WASM. */
export interface BackendInfo extends Threads {
  /** `none` when the pipeline has no model. */
  name: Backend | 'none';
  reason: string;
  models: Record<string, ModelBackend>;
}

/** With no arguments it is the type of any pipeline. */
// biome-ignore lint/suspicious/noExplicitAny: a preset's pipeline is assignable with no other default
export interface Pipeline<In = any, Out = Record<string, unknown>, Video = unknown> {
  /** The inputs stay the caller's: they are copied when this is called, and never changed. */
  run(inputs: In, options?: RunOptions): Promise<Out>;
  /**
   * Runs the pipeline on the newest frame of a source, again and again, until the source ends. The
   * frames of an iterable become the stream's: it closes each, whether it ran it or not.
   */
  stream(
    source: Video | AsyncIterable<In[keyof In]> | Iterable<In[keyof In]>,
    options?: StreamOptions<In>,
  ): AsyncGenerator<Out, void>;
  /** Ends the worker. Runs that are pending reject. */
  dispose(): Promise<void>;
  /** Settles once every model has loaded. Without the `early` option, that is so from the start. */
  readonly ready: Promise<void>;
  readonly backend: BackendInfo;
  /** One for each step or group with `runOn: server` or `auto`. */
  readonly placements: Placement[];
  /** What the config asked for and did not get, such as a GPU, or another server's setting that means nothing here. */
  readonly notices: string[];
  /** The kind of each input, as the config declares it. */
  readonly inputs: Fields;
  /** Its steps and what each reads, for drawing. */
  readonly graph: GraphStep[];
}

/** The pipeline of a typed config, given a platform's forms of an image. */
export type PipelineFor<In, Out, ImageInput, Video> = unknown extends Out
  ? Pipeline<Record<string, unknown>>
  : Pipeline<ValuesOf<In, { image: ImageInput; tensor: TensorInput; vector: Float32Array | number[] }>, Out, Video>;

/** Options whose `models` may replace only these. */
export type OptionsFor<Options, Models extends string> = string extends Models
  ? Options
  : Omit<Options, 'models'> & { models?: { [Name in Models]?: ModelSource | ModelConfig } };

/** `createPipeline`, given a platform's options and its forms of an image. */
export interface CreatePipeline<Options, ImageInput, Video> {
  <In extends Fields, Out = unknown, Models extends string = string>(
    config: TypedConfig<In, Out, Models>,
    options?: OptionsFor<Options, NoInfer<Models>>,
  ): Promise<PipelineFor<In, Out, ImageInput, Video>>;
  /** A config as plain data, or the path or URL of a YAML or JSON file. */
  <Given extends Config | Record<string, unknown> | string | URL>(
    config: Given,
    options?: OptionsFor<Options, ModelNames<Given>>,
  ): Promise<Pipeline<Record<string, unknown>>>;
}
