import type { KeyPath } from '@inferloom/core';
import type { Diagnostics } from '../diagnostics';
import { normaliseKey, peek, suggestType } from '../section';
import { image } from './image';
import { model, pmml } from './models';
import { python } from './python';
import { arrayConcat, custom, jsonExpander, transform, wordPiece } from './records';
import type { StepType } from './step';

/** Each with its other names: those of its classes, and those of the map style. */
const TYPES: Record<string, [StepType, ...aliases: string[]]> = {
  ARRAY_CONCAT: [arrayConcat, 'ArrayConcatenation'],
  CUSTOM: [custom, 'CustomPipeline'],
  DL4J: [model, 'MULTI_LAYER_NETWORK', 'COMPUTATION_GRAPH'],
  IMAGE: [image, 'IMAGE_LOADING'],
  JSON_EXPANDER: [jsonExpander, 'JsonExpanderTransform'],
  KERAS: [model],
  ONNX: [model],
  PMML: [pmml],
  PYTHON: [python],
  SAMEDIFF: [model],
  TENSORFLOW: [model],
  TRANSFORM: [transform, 'TransformProcess'],
  WORDPIECE_TOKENIZER: [wordPiece],
};

const stemOf = (tag: string): string => normaliseKey(tag.trim()).replace(/(step|config)$/, '');

export function typeOf(step: unknown, path: KeyPath, diagnostics: Diagnostics): [name: string, StepType] | undefined {
  const key = peek(step, 'type') === undefined && peek(step, '@type') !== undefined ? '@type' : 'type';
  const written = peek(step, key);
  const names = Object.keys(TYPES);
  if (typeof written !== 'string') return diagnostics.add(path, 'This step has no "type".', suggestType('', names));
  // The oldest JSON has one class for every model, and names the format in a nested key.
  const config = peek(step, 'modelConfig');
  const inner = peek(peek(config, 'modelConfigType'), 'modelType') ?? peek(config, '@type');
  const tag = stemOf(written) === 'model' && typeof inner === 'string' ? inner : written;
  for (const [name, [type, ...aliases]] of Object.entries(TYPES)) {
    if ([name, ...aliases].some((each) => normaliseKey(each) === stemOf(tag))) return [name, type];
  }
  return diagnostics.add([...path, key], `There is no step type "${tag}".`, suggestType(tag, names));
}
