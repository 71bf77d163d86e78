import type { Config, Fields, InferloomError, ModelNames, TypedConfig } from '@inferloom/core';
import type { OptionsFor, Pipeline, PipelineFor } from '@inferloom/runtime/api';
import type { Progress } from '@inferloom/store/host';
import { useCallback, useEffect, useMemo, useState } from 'react';
import { createPipeline, type ImageInput, type PipelineOptions, type VideoInput } from '../page/index';
import { useLatest, useStable } from './use-stable';

type Stage<P> =
  | { status: 'idle'; pipeline?: undefined; error?: undefined; progress?: undefined }
  | { status: 'loading'; pipeline?: undefined; error?: undefined; progress?: Progress }
  | { status: 'ready'; pipeline: P; error?: undefined; progress?: undefined }
  | { status: 'failed'; pipeline?: undefined; error: InferloomError; progress?: undefined };

export type PipelineState<P = Pipeline> = Stage<P> & {
  /** Disposes of the pipeline, if there is one, and loads it again. */
  reload(): void;
};

type Options = Omit<PipelineOptions, 'signal'>;

/**
 * Creates a pipeline when the component mounts, and disposes of it when it unmounts. The config and options may be
 * written inline: it loads again only when their content changes. With `null`, it waits.
 *
 * @example
 * const { pipeline, error, progress } = usePipeline(faces());
 */
export function usePipeline<In extends Fields, Out = unknown, Models extends string = string>(
  config: TypedConfig<In, Out, Models> | null,
  options?: OptionsFor<Options, NoInfer<Models>>,
): PipelineState<PipelineFor<In, Out, ImageInput, VideoInput>>;
export function usePipeline<Given extends Config | Record<string, unknown> | string | URL>(
  config: Given | null,
  options?: OptionsFor<Options, ModelNames<Given>>,
): PipelineState;
export function usePipeline(config: unknown, options: Options = {}): PipelineState<unknown> {
  const [attempt, setAttempt] = useState(0);
  const request = useStable({ config, options, attempt });
  const latest = useLatest(options);
  const [loaded, setLoaded] = useState<{ request: unknown; stage: Stage<Pipeline> }>();

  useEffect(() => {
    if (request.config === null) return;
    const unmounted = new AbortController();
    const { signal } = unmounted;
    let stage: Stage<Pipeline> = { status: 'loading' };
    const update = (next: Stage<Pipeline>): void => {
      stage = next;
      if (!signal.aborted) setLoaded({ request, stage });
    };
    async function load(): Promise<void> {
      // StrictMode unmounts at once, and that should cost no worker and no download.
      await Promise.resolve();
      const pipeline = await createPipeline(request.config as Config, {
        ...withLatestCallbacks(request.options, latest),
        onProgress(progress) {
          if (stage.status === 'loading') update({ status: 'loading', progress });
          latest.current.onProgress?.(progress);
        },
        signal,
      });
      if (signal.aborted) return pipeline.dispose();
      signal.addEventListener('abort', () => void pipeline.dispose());
      update({ status: 'ready', pipeline });
      await pipeline.ready;
    }
    load().catch((error) => update({ status: 'failed', error }));
    return () => {
      unmounted.abort();
      // A hidden <Activity> keeps its state, which must not hold a disposed pipeline when it is shown again.
      setLoaded(undefined);
    };
  }, [request, latest]);

  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  return useMemo(() => {
    const waiting: Stage<Pipeline> = { status: request.config === null ? 'idle' : 'loading' };
    return { ...(loaded?.request === request ? loaded.stage : waiting), reload };
  }, [loaded, request, reload]);
}

function withLatestCallbacks({ server, ...options }: Options, latest: { readonly current: Options }): Options {
  const token = (): string | Promise<string> => {
    const current = latest.current.server?.token ?? '';
    return typeof current === 'function' ? current() : current;
  };
  return {
    ...options,
    server: typeof server?.token === 'function' ? { ...server, token } : server,
    onSend: (bytes) => latest.current.onSend?.(bytes),
    onPlacement: (placement) => latest.current.onPlacement?.(placement),
    onRestart: (error) => latest.current.onRestart?.(error),
  };
}
