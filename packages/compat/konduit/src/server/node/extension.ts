import { failure, type Image } from '@inferloom/core';
import { type Deployment, type Extension, type ServedPipeline, stillLoading } from '@inferloom/serving';
import type { FirstGeneration, SecondGeneration, Translation } from '../../types';
import type { KonduitContext } from '../context';
import type { LogTail } from '../first/logs';
import { firstRoutes } from '../first/routes';
import { predictMethod, secondRoutes } from '../second/routes';
import { createKonduitMetrics } from './metrics';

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
  /** Files whose change starts a reload. */
  watch?: string[];
  notices: string[];
  /** Called when a config has come into service, after a reload too. */
  onLoad?(config: Translation): Promise<void>;
}

export async function toPng({ width, height, data }: Image): Promise<Uint8Array> {
  const { default: sharp } = await import('sharp');
  return sharp(data, { raw: { width, height, channels: 4 }, limitInputPixels: false })
    .removeAlpha()
    .png()
    .toBuffer();
}

/** Serves one Konduit config, on the routes of its generation. */
export function konduitExtension(options: KonduitOptions): Extension {
  const { generation } = options.config;
  return async (server, log) => {
    const { registry } = server;
    const loaded = new WeakMap<ServedPipeline, ReturnType<KonduitContext['current']>>();
    const find = () => registry.current.map((pipeline) => loaded.get(pipeline)).find(Boolean);
    let port: number | undefined;
    let hasTls = false;
    const konduit: KonduitContext = {
      server,
      current() {
        const current = find();
        if (!current) throw stillLoading();
        return current;
      },
      port: () => port,
      toPng,
    };
    registry.expect(konduit);

    async function deploy(translate: KonduitOptions['translate']): Promise<void> {
      await registry.change(async (_, open) => {
        const config = await translate();
        if (config.generation !== generation)
          throw failure('invalid-config', 'The config is now of the other generation.', 'Start the server again.');
        if (config.generation === 2 && config.tls && !hasTls)
          throw failure(
            'invalid-config',
            'The config now has "useSsl", and the ports are open without TLS.',
            'Start the server again.',
          );
        const pipeline = await open(options.deployment);
        const meters = createKonduitMetrics(config, options.servingId ?? pipeline.name);
        loaded.set(pipeline, { pipeline, config, meters });
        return [pipeline];
      }, konduit);
      await options.onLoad?.(konduit.current().config);
    }
    const reload = (): void =>
      void deploy(options.translate).then(
        () => log.write('info', 'reloaded', { pipeline: find()?.pipeline.name }),
        ({ message }: Error) => log.write('error', 'reload-failed', { message }),
      );

    for (const message of options.notices) log.write('warn', 'notice', { message });
    const second = konduit as KonduitContext<SecondGeneration>;
    return {
      routes:
        generation === 1 ? firstRoutes(konduit as KonduitContext<FirstGeneration>, options.tail) : secondRoutes(second),
      grpc: generation === 2 ? [predictMethod(second)] : [],
      listening({ http, grpc, tls = false }) {
        hasTls = tls;
        port = Number((http ?? grpc)?.split(':').at(-1));
      },
      load: () => deploy(async () => options.config),
      watch: options.watch,
      reload,
      onRequest(record) {
        if (record.protocol.startsWith('konduit')) find()?.meters.request?.(record);
      },
      metrics: async () => (await find()?.meters.register.metrics()) ?? '',
    };
  };
}
