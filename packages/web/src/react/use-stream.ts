import type { InferloomError } from '@inferloom/core';
import type { Pipeline, StreamOptions } from '@inferloom/runtime/api';
import { useEffect, useState } from 'react';
import { useLatest, useStable } from './use-stable';

export interface StreamState<Out> {
  /** Those of the newest frame. */
  outputs?: Out;
  /** What ended the stream. */
  error?: InferloomError;
}

const NOTHING_YET: StreamState<never> = {};

/**
 * Streams a camera or a `<video>` through a pipeline while the component is mounted, and renders again for each result.
 * It waits while either is missing.
 *
 * @example
 * const { pipeline } = usePipeline(faces({ track: true }));
 * const { outputs } = useStream(pipeline, camera);
 */
export function useStream<In, Out>(
  pipeline: Pipeline<In, Out, HTMLVideoElement | MediaStream> | null | undefined,
  source: HTMLVideoElement | MediaStream | null | undefined,
  options: Pick<StreamOptions<In>, 'inputs' | 'onTimings' | 'onError'> = {},
): StreamState<Out> {
  const stable = useStable(options);
  const latest = useLatest(options);
  const [state, setState] = useState<StreamState<Out>>(NOTHING_YET);

  useEffect(() => {
    if (!pipeline || !source) return;
    const unmounted = new AbortController();
    const { signal } = unmounted;
    const results = pipeline.stream(source, {
      inputs: stable.inputs,
      onTimings: (timings) => latest.current.onTimings?.(timings),
      onError: stable.onError && ((error) => latest.current.onError?.(error)),
      signal,
    });
    async function follow(): Promise<void> {
      for await (const outputs of results) if (!signal.aborted) setState({ outputs });
    }
    follow().catch((error) => signal.aborted || setState({ error }));
    return () => {
      unmounted.abort();
      setState(NOTHING_YET);
    };
  }, [pipeline, source, stable, latest]);

  return state;
}
