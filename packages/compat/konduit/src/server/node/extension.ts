import { unwatchFile, watchFile } from 'node:fs';
import { failure, type Image } from '@inferloom/core';
import type { Extend } from '@inferloom/serving/daemon';
import type { Deployment, Served } from '@inferloom/serving/pipeline';
import type { FirstGeneration, SecondGeneration, Translation } from '../../types';
import type { LogTail } from '../first/logs';
import { firstRoutes } from '../first/routes';
import { secondRoutes, secondService } from '../second/routes';
import type { Stand } from '../context';
import { createKonduitMetrics, type KonduitMetrics } from './metrics';

export interface KonduitOptions {
  deployment: Deployment;
  /** Its config, translated. */
  config: Translation;
  /** Reads the config again, for a reload. */
  translate(): Promise<Translation>;
  /** The label of its metrics. The default is the pipeline's name. */
  servingId?: string;
  /** It must be given all that is logged. */
  tail: LogTail;
  /** A file whose change starts a reload. */
  watch?: string;
  notices?: string[];
  /** Called when a config has come into service, after a reload too. */
  onLoad?(config: Translation): Promise<void>;
}

const POLL_MS = 500;

async function toPng({ width, height, data }: Image): Promise<Uint8Array> {
  const { default: sharp } = await import('sharp');
  return sharp(data, { raw: { width, height, channels: 4 }, limitInputPixels: false })
    .removeAlpha()
    .png()
    .toBuffer();
}

/** Serves one Konduit config, on the routes of its generation. */
export function konduitExtension(options: KonduitOptions): Extend {
  const { deployment, watch } = options;
  const { generation } = options.config;
  return async ({ desk, app, log }) => {
    const { registry } = desk;
    const loaded = new Map<Served, { served: Served; config: Translation; meters: KonduitMetrics }>();
    const find = () => registry.current.map((served) => loaded.get(served)).find(Boolean);
    let port: number | undefined;
    const stand: Stand = {
      desk,
      current() {
        const current = find();
        if (current) return current;
        throw failure('server-unavailable', 'The server is still loading its models.', 'Try again shortly.');
      },
      port: () => port,
      toPng,
    };
    registry.expect(stand);

    async function deploy(translate: KonduitOptions['translate']): Promise<void> {
      await registry.change(async (before, open) => {
        const config = await translate();
        if (config.generation !== generation)
          throw failure('invalid-config', 'The config is now of the other generation.', 'Start the server again.');
        const served = await open(deployment);
        for (const old of loaded.keys()) if (!before.includes(old)) loaded.delete(old);
        loaded.set(served, { served, config, meters: createKonduitMetrics(config, options.servingId ?? served.name) });
        return [served];
      }, stand);
      await options.onLoad?.(stand.current().config);
    }
    const reload = (): void =>
      void deploy(options.translate).then(
        () => log.write('info', 'reloaded', { pipeline: find()?.served.name }),
        ({ message }: Error) => log.write('error', 'reload-failed', { message }),
      );

    for (const message of options.notices ?? []) log.write('warn', 'notice', { message });
    const second = stand as Stand<SecondGeneration>;
    app.route(
      '/',
      generation === 1 ? firstRoutes(stand as Stand<FirstGeneration>, options.tail) : secondRoutes(second),
    );
    return {
      services: generation === 2 ? [secondService(second)] : [],
      listening({ http, grpc }) {
        port = Number((http ?? grpc)?.split(':').at(-1));
      },
      async load() {
        await deploy(async () => options.config);
        if (watch) watchFile(watch, { interval: POLL_MS }, reload);
      },
      reload,
      request(record) {
        if (record.protocol.startsWith('konduit')) find()?.meters.request(record);
      },
      readMetrics: async () => (await find()?.meters.read()) ?? '',
      stop() {
        if (watch) unwatchFile(watch, reload);
      },
    };
  };
}
