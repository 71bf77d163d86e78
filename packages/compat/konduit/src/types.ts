import type { Config, ConfigDocument, Notice } from '@inferloom/core';
import type { Translated } from '@inferloom/runtime/service/dialect';
import type { CellType } from './steps/cells';

export const COLUMN_TYPES = [
  'String',
  'Integer',
  'Long',
  'Double',
  'Float',
  'Categorical',
  'Time',
  'Bytes',
  'Boolean',
  'NDArray',
  'Image',
] as const;
export const OUTPUT_FORMATS = ['JSON', 'NUMPY', 'ND4J', 'ARROW'] as const;
export const PROTOCOLS = ['HTTP', 'GRPC', 'MQTT', 'KAFKA'] as const;

export interface Column {
  name: string;
  type: (typeof COLUMN_TYPES)[number];
}

interface Common extends Pick<Translated, 'baseOf'> {
  config: Config;
  /** The native config, with the lines of the steps that it came from. */
  document: ConfigDocument;
  /** `localhost` and 0 where the file does not say. */
  host: string;
  port: number;
  /** What was ignored, or behaves differently from Konduit. */
  notices: Notice[];
  /** The config as Konduit would print it: camelCase JSON, whichever dialect was read. */
  running: Record<string, unknown>;
}

/** The first generation passes records, which are lists of cells. */
export interface FirstGeneration extends Common {
  generation: 1;
  outputFormat: (typeof OUTPUT_FORMATS)[number];
  loggingEndpoints: boolean;
  /** The parts of a multipart request. Each gives one record, in this order. Never empty. */
  inputNames: string[];
  /** The names of the resulting records, by position. Never empty. */
  outputNames: string[];
  /** The cells of a JSON or Arrow row, in order. A Python step's are its variables. Empty where nothing says. */
  inputColumns: Column[];
  /** The first step finds values by name itself, so a row that is an object goes as one cell, of JSON text. */
  keepsNames: boolean;
  /** The name of the model that the first step runs on tensors, if it does. */
  firstModel?: string;
  outputColumns: Column[];
  /** It has an `object_detection_config`, and so gives `objects`. */
  detects: boolean;
}

/** The second generation passes one map of named values. */
export interface SecondGeneration extends Common {
  generation: 2;
  protocol: (typeof PROTOCOLS)[number];
  /** Present with `useSsl`: the full paths that the config gives. */
  tls?: { cert?: string; key?: string };
  /** A step remembers earlier runs, so one worker serves it unless more are asked for. */
  isStateful: boolean;
  /** The type of each value that a step makes. An empty list does not show its own, and protobuf needs it. */
  types: Map<string, CellType>;
  /** For each CLASSIFIER_OUTPUT step: the key of its label, and the labels that it can give. */
  classifiers: { key: string; labels: string[] }[];
}

export type Translation = FirstGeneration | SecondGeneration;

export interface TranslateOptions {
  /** Adds the input and the output that `values.ts` works with, and makes the named inputs optional. */
  served?: boolean;
  /** A file that this machine lacks is a notice, and not a fault. */
  draft?: boolean;
  /** Leaves the models' paths as they are written, which is how a mirror knows them. */
  keepPaths?: boolean;
}
