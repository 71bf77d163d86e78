import type { InferloomError } from '@inferloom/core';
import { type Named, type NamingOptions, nameFaces } from '@inferloom/faces/gallery/name-faces';
import type { Identifier } from '@inferloom/faces/gallery/named-track';
import type { TrackedFace } from '@inferloom/faces/result';
import type { Pipeline, StreamOptions } from '@inferloom/runtime/api';
import { useEffect, useState } from 'react';
import { useLatest, useStable } from './use-stable';

export interface StreamState<Out> {
  /** Those of the newest frame. */
  outputs?: Out;
  /** What ended the stream. */
  error?: InferloomError;
}

type Source = HTMLVideoElement | MediaStream;
type Options<In> = Pick<StreamOptions<In>, 'inputs' | 'onTimings' | 'onError'>;
type Tracked = { faces: TrackedFace[] };

interface GalleryOptions extends NamingOptions {
  /** Names each face, as `nameFaces` does. The stream waits while it is missing. */
  gallery: Identifier | null | undefined;
}

const NOTHING_YET: StreamState<never> = {};

/**
 * Streams a camera or a `<video>` through a pipeline while the component is mounted, and renders again for each result.
 * It waits while either is missing.
 *
 * @example
 * const { pipeline } = usePipeline(faces({ track: true }));
 * const { outputs } = useStream(pipeline, camera, { gallery }); // each face has its `match`
 */
export function useStream<In, Out extends Tracked>(
  pipeline: Pipeline<In, Out, Source> | null | undefined,
  source: Source | null | undefined,
  options: Options<In> & GalleryOptions,
): StreamState<Named<Out>>;
export function useStream<In, Out>(
  pipeline: Pipeline<In, Out, Source> | null | undefined,
  source: Source | null | undefined,
  options?: Options<In>,
): StreamState<Out>;
export function useStream<In>(
  pipeline: Pipeline<In, unknown, Source> | null | undefined,
  source: Source | null | undefined,
  options: Options<In> & Partial<GalleryOptions> = {},
): StreamState<unknown> {
  const stable = useStable(options);
  const isWaiting = 'gallery' in options && !options.gallery;
  const latest = useLatest(options);
  const [state, setState] = useState<StreamState<unknown>>(NOTHING_YET);

  useEffect(() => {
    if (!pipeline || !source || isWaiting) return;
    const unmounted = new AbortController();
    const { signal } = unmounted;
    const frames = pipeline.stream(source, {
      inputs: stable.inputs,
      onTimings: (timings) => latest.current.onTimings?.(timings),
      onError: stable.onError && ((error) => latest.current.onError?.(error)),
      signal,
    });
    const results = stable.gallery ? withNames(frames as AsyncIterable<Tracked>, stable.gallery, latest) : frames;
    async function follow(): Promise<void> {
      for await (const outputs of results) if (!signal.aborted) setState({ outputs });
    }
    follow().catch((error) => signal.aborted || setState({ error }));
    return () => {
      unmounted.abort();
      setState(NOTHING_YET);
    };
  }, [pipeline, source, isWaiting, stable, latest]);

  return state;
}

/** A server's gallery is only functions, so a new one does not restart the stream, and the newest is asked. */
function withNames(
  frames: AsyncIterable<Tracked>,
  gallery: Identifier,
  latest: { readonly current: Partial<GalleryOptions> },
): AsyncIterable<unknown> {
  const newest: Identifier = {
    identify: (face) => (latest.current.gallery ?? gallery).identify(face),
    onChange: gallery.onChange?.bind(gallery),
  };
  return nameFaces(frames, newest, {
    agree: latest.current.agree,
    onNamed: (named) => latest.current.onNamed?.(named),
  });
}
