import { choice, isRecord } from '@inferloom/core';
import * as z from 'zod/mini';
import type { Builder } from '../builder';
import { REQUEST, slotsOf } from '../inputs-outputs';
import { anything, flag, port, Section, text, words } from '../section';
import { type FirstGeneration, OUTPUT_FORMATS } from '../types';
import { COMMON_KEYS, checkColumns, columnsOf, type StepSection, type Translated } from './step';
import { typeOf } from './types';

const KEYS = {
  serving: anything,
  servingConfig: anything,
  steps: z.union([z.array(anything), z.record(z.string(), anything)]),
  client: anything,
  memMapConfig: anything,
  modules: z.array(text),
};

const SERVING_KEYS = {
  httpPort: port,
  listenHost: text,
  outputDataFormat: choice(...OUTPUT_FORMATS),
  logTimings: flag,
  createLoggingEndpoints: flag,
  metricTypes: words,
  metricsConfigurations: anything,
  uploadsDirectory: anything,
  inputDataFormat: anything,
  predictionType: anything,
  extraStartArgs: anything,
  extraJarArgs: anything,
  jarPath: anything,
  configPath: anything,
  pidFilePath: anything,
  startTimeout: anything,
  sleep: anything,
};

interface Step extends Translated {
  type: string;
  section: StepSection;
}

/** The map style, the list style and the JSON differ only in how they spell the same thing. */
export async function translateFirst(given: unknown, builder: Builder): Promise<FirstGeneration> {
  const file = new Section(given, KEYS, [], builder.diagnostics);
  const serving = file.child(file.has('servingConfig') ? 'servingConfig' : 'serving', SERVING_KEYS).value;
  if (file.has('memMapConfig'))
    file.notice('memMapConfig', 'Rows of a mapped array are not served.', 'Look them up in a Python step.');
  for (const [index, path] of (file.value.modules ?? []).entries())
    builder.modules.push((await builder.find(path, file.at('modules', index))).address);
  const steps = await translateSteps(file, builder);
  builder.diagnostics.throwIfAny();

  const [first, last] = [steps[0] as Step, steps.at(-1) as Step];
  const declared = (side: 'inputNames' | 'outputNames'): string[][] =>
    steps.map((step) => step[side] ?? step.section.value[side] ?? []).filter((names) => names.length > 0);
  const inputNames = declared('inputNames')[0] ?? ['default'];
  const outputNames = declared('outputNames').at(-1) ?? ['default'];
  const objects = steps.findLast(({ detect }) => detect)?.detect?.(last.records, outputNames);
  const ends = { takes: slotsOf(first.takes), gives: slotsOf(last.gives), result: last.records, objects };
  const { httpPort = 0, listenHost = 'localhost', outputDataFormat = 'JSON' } = serving;
  // The Python client needs both lists on every step, and takes all the names together as the pipeline's.
  const running = steps.map(({ type, section: { value } }, index) => ({
    ...value,
    '@type': undefined,
    type,
    inputNames: index === 0 ? inputNames : (value.inputNames ?? []),
    outputNames: index === steps.length - 1 ? outputNames : (value.outputNames ?? []),
  }));
  return {
    ...builder.finish({ whole: 'records', ...ends }),
    generation: 1,
    host: listenHost,
    port: httpPort,
    outputFormat: outputDataFormat,
    loggingEndpoints: serving.createLoggingEndpoints ?? false,
    inputNames,
    outputNames,
    inputColumns: first.inputColumns ?? columnsOf(first.section, 'input'),
    keepsNames: first.keepsNames ?? false,
    firstModel: first.model,
    outputColumns: last.outputColumns ?? columnsOf(last.section, 'output'),
    detects: objects !== undefined,
    running: { servingConfig: { ...serving, httpPort, listenHost, outputDataFormat }, steps: running },
  };
}

async function translateSteps(file: Section<typeof KEYS>, builder: Builder): Promise<Step[]> {
  const { diagnostics } = builder;
  const written = file.need('steps', 'the steps to run');
  const entries = Object.entries(written ?? {});
  if (written && entries.length === 0) file.fault('steps', 'There are no steps.', 'Add one.');
  // JavaScript puts labels such as "2" before the others, and the steps run in the file's order.
  const lineOf = (label: string): number => {
    const { line = 0, column = 0 } = diagnostics.placeOf(file.at('steps', label));
    return line + column / 1e7;
  };
  if (isRecord(written)) entries.sort(([a], [b]) => lineOf(a) - lineOf(b));

  const steps: Step[] = [];
  for (const [label, given] of entries) {
    const path = file.at('steps', label);
    const [type, found] = typeOf(given, path, diagnostics) ?? [];
    if (!type || !found) continue;
    const keys = { ...COMMON_KEYS, ...found.keys };
    const section = new Section(given, keys, path, diagnostics, !file.has('servingConfig'));
    checkColumns(section, 'input');
    checkColumns(section, 'output');
    const writer = builder.writerFor(isRecord(written) ? label : type.toLowerCase(), path);
    const records = steps.at(-1)?.records ?? `${REQUEST}.values`;
    steps.push({ type, section, ...(await found.translate(section, { ...writer, builder, type, records })) });
  }
  return steps;
}
