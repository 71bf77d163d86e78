import { failure, type ModelInfo, optional } from '@inferloom/core';
import * as z from 'zod/mini';

/** The options of every step that names classes. */
export const labelOptions = {
  model: optional('A model whose labels name the classes.', z.string()),
  labels: optional('Class names, by index. With none, a label is its index as text.', z.array(z.string())),
};

export interface Label {
  label: string;
  /** A probability. Over all classes they add up to 1, unless the model scores each class apart. */
  score: number;
}

export type Labels = readonly string[] | undefined;

export function loadLabels(context: { options: { labels?: string[] }; models: { model?: ModelInfo } }): Labels {
  return context.options.labels ?? context.models.model?.labels;
}

export function labelOf(labels: Labels, index: number): string {
  return labels?.[index] ?? String(index);
}

/** An off-by-one list, say without the background class, would shift every name. */
export function checkLabelCount(labels: Labels, classes: number): void {
  if (!labels || labels.length === classes) return;
  const reason = `There are ${labels.length} labels for ${classes} classes.`;
  throw failure('tensor-mismatch', reason, 'Give one label a class, with the background if the model has one.');
}
