import type * as Ort from 'onnxruntime-web';
import type { Pipeline } from '../../packages/runtime/src/api';
import type { Runner } from './ways/runner';

export type Provider = 'wasm' | 'webgpu';

/** What differs between the archive and a visitor's browser. */
export interface Host {
  readModel(name: 'detector' | 'embedder'): Promise<Uint8Array>;
  importOrt(provider: Provider): Promise<typeof Ort>;
  createPipeline(config: unknown, options: object): Promise<Pipeline>;
  requestAdapter(): Promise<GPUAdapter>;
}

export interface Way {
  name: string;
  /** Makes or reads the files, untimed, and gives the function that loads them. */
  prepare(host: Host): Promise<() => Promise<Runner>>;
  /** Of the difference from the reference's output, over that output, as vectors. */
  mostError: number;
  /** It is too slow to be timed, and only gives the right answer. */
  isUntimed?: boolean;
  /** The calls before it runs as it will from then on. The default is 1. */
  callsToSettle?: number;
}

export interface Work {
  name: string;
  /** The first is the reference, and is on the CPU. */
  ways: Way[];
  multiplyAdds?: number;
}

export const OURS = 'inferloom, WebGPU';
export const PEER = 'onnxruntime-web, WebGPU';
export const PRODUCT = 'Matrix product';
