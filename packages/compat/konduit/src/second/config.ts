import { choice } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Builder } from '../builder';
import { REQUEST } from '../inputs-outputs';
import { anything, flag, port, Section, text } from '../section';
import { PROTOCOLS, type SecondGeneration } from '../types';
import { type Flow, ValueTracker } from './flow';
import { translateGraph } from './graph';
import { translateStep } from './types';

const KEYS = {
  host: text,
  port,
  protocol: choice(...PROTOCOLS),
  useSsl: flag,
  sslKeyPath: text,
  sslCertificatePath: text,
  staticContentRoot: text,
  staticContentUrl: text,
  staticContentIndexPage: text,
  customEndpoints: z.array(anything),
  kafkaConfiguration: anything,
  mqttConfiguration: anything,
  pipeline: anything,
};

const PIPELINE_KEYS = {
  steps: z.union([z.array(anything), z.record(z.string(), anything)]),
  outputStep: text,
  id: anything,
};

/** A bare file holds only the pipeline. */
export async function translateSecond(given: unknown, builder: Builder, isBare: boolean): Promise<SecondGeneration> {
  const { diagnostics } = builder;
  const file = new Section(isBare ? {} : given, KEYS, [], diagnostics);
  const pipeline = isBare ? new Section(given, PIPELINE_KEYS, [], diagnostics) : file.child('pipeline', PIPELINE_KEYS);
  const { host = 'localhost', port = 0, protocol = 'HTTP', ...settings } = file.value;
  if (settings.customEndpoints?.length)
    file.notice(
      'customEndpoints',
      'These are Java classes, and are not served.',
      'Mount routes of your own: see docs/guides/server.md.',
    );

  // A missing file is reported by the server that reads it, since nothing else needs it.
  const pathOf = async (path?: string) => path && (await builder.files.find(path)).address;
  const tls = settings.useSsl
    ? { cert: await pathOf(settings.sslCertificatePath), key: await pathOf(settings.sslKeyPath) }
    : undefined;

  const tracker = new ValueTracker(builder);
  const flow = await translateSteps(pipeline, tracker);
  const takes = [...tracker.wanted].map(([key, wanted]) => ({ key, ...wanted }));
  const gives = flow.isOpen ? undefined : [...flow.made].map(([key, type]) => ({ key, type }));
  return {
    ...builder.finish({ whole: 'data', takes, gives, result: flow.data }),
    generation: 2,
    host,
    port,
    protocol,
    tls,
    isStateful: tracker.isStateful,
    types: flow.made,
    classifiers: tracker.classifiers,
    running: { host, port, protocol, ...settings, pipeline: pipeline.value },
  };
}

async function translateSteps(pipeline: Section<typeof PIPELINE_KEYS>, tracker: ValueTracker): Promise<Flow> {
  let flow: Flow = { data: `${REQUEST}.values`, made: new Map(), hasRequest: true };
  const steps = pipeline.need('steps', 'the steps to run');
  if (!steps) return flow;
  if (Object.keys(steps).length === 0) return pipeline.fault('steps', 'There are no steps.', 'Add one.') ?? flow;
  if (!Array.isArray(steps)) return translateGraph(pipeline, steps, flow, tracker);
  for (const [index, given] of steps.entries()) {
    const translated = await translateStep(given, pipeline.at('steps', index), undefined, flow, tracker);
    flow = translated.flow;
    steps[index] = translated.value;
  }
  return flow;
}
