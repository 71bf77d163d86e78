import type { AnyStep, Image, InferloomError, Session } from '@inferloom/core';
import type { Backend } from '@inferloom/engines/opened';
import type { Candidates } from '@inferloom/engines/table';
import type { StoreHost } from '@inferloom/store/host';
import type { Gpu } from './devices';
import type { Pack } from './pack';

/** What is needed to read and check a config. The CLI does that without a worker. */
export interface ConfigPlatform {
  store: StoreHost;
  backends: readonly Backend[];
  packs: readonly Pack[];
  /** The user's own steps. Node finds them in these modules; a page's worker was started with them. */
  loadSteps(modules: URL[]): Promise<AnyStep[]>;
}

/** What the service needs from the platform that its worker runs on. */
export interface Platform extends ConfigPlatform {
  candidates: Candidates;
  /** Changes whenever the library's code does. Compiled models are kept in the cache only where it is set. */
  build?: string;
  /**
   * Upright, opaque RGBA, in a buffer of its own. `undefined` when the value is no image. `reduce` gives
   * the factor that a JPEG of a size may be reduced by, and the result may then have a `FileStorage`.
   */
  decodeImage(
    source: unknown,
    admit?: (width: number, height: number) => Promise<void>,
    reduce?: (width: number, height: number) => number,
  ): Promise<Image | undefined>;
  /** Takes back the memory of an image that nothing reads any more. */
  recycle?(image: Image): void;
  nextTask(): Promise<void>;
  /** For sessions that are all on WebGPU. */
  openGpu?(sessions: Session[]): Promise<Gpu>;
  /** The error to give for a failure that this worker would repeat even after its cause was fixed. */
  findFatal?(error: InferloomError): InferloomError | undefined;
}
