import { type Image, isImage } from '@inferloom/core';
import type { RequestContext, RequestRecord, ServedPipeline, ServerContext } from '@inferloom/serving';
import type { Registry } from 'prom-client';
import type { Translation } from '../types';
import { type Data, fromOutputs, ImageFile, mapValues, type Records, type Response, toInputs } from '../values';

/** The hooks that feed Konduit's metrics. */
export interface Meters {
  /** Counts some work as under way until it settles. */
  during<T>(task: 'batch_creation' | 'inference', work: Promise<T>): Promise<T>;
  result(values: Records | Data): void;
  request?(record: RequestRecord): void;
  register: Registry;
}

/** One Konduit config on a server. */
export interface KonduitContext<Config extends Translation = Translation> {
  server: ServerContext;
  /** The pipeline that is served now, and the config that it was loaded from. It throws while the first loads. */
  current(): { pipeline: ServedPipeline; config: Config; meters: Meters };
  /** The port that was taken, once it is open. */
  port(): number | undefined;
  toPng(image: Image): Promise<Uint8Array>;
}

/** Reads a request and runs it. Any image in the result is a PNG file. */
export async function predict<Config extends Translation, Values extends Records | Data>(
  konduit: KonduitContext<Config>,
  request: RequestContext,
  read: (config: Config) => Promise<Values>,
): Promise<Response<Values> & { config: Config }> {
  const { pipeline, config, meters } = konduit.current();
  request.select(pipeline).queue.checkCapacity();
  const given = await meters.during('batch_creation', read(config));
  const { values, objects } = fromOutputs<Values>(await meters.during('inference', request.run(toInputs(given))));
  meters.result(values);

  const images: Image[] = [];
  mapValues(values, (part) => (isImage(part) ? images.push(part) : undefined));
  if (images.length === 0) return { values, objects, config };
  const files = await request.until(Promise.all(images.map(konduit.toPng)));
  const withFiles = mapValues(values, (part) =>
    isImage(part) ? new ImageFile(files.shift() as Uint8Array) : undefined,
  );
  return { values: withFiles as Values, objects, config };
}

/** The config as Konduit prints it, with the port that was taken. */
export function runningConfig({ generation, running, port: own }: Translation, port = own): Record<string, unknown> {
  if (generation === 2) return { ...running, port };
  return { ...running, servingConfig: { ...(running.servingConfig as object), httpPort: port } };
}
