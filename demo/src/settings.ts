import type { ModelConfig, ModelSource, PipelineOptions } from 'inferloom';

/** What whoever hosts the page has put beside it. */
export interface Settings extends Pick<PipelineOptions, 'models' | 'mirror' | 'server'> {
  /** The models of objects.html and blur.html, which the file lists among `models`. */
  objects?: ModelSource | ModelConfig;
  segmenter?: ModelSource | ModelConfig;
}

export async function readSettings(): Promise<Settings> {
  const response = await fetch('settings.json');
  if (!response.ok) throw new Error(`settings.json gave status ${response.status}. Serve it beside the page.`);
  const { models: all, mirror, server }: Settings = await response.json();
  const { objects, segmenter, ...models } = all ?? {};
  return { models, mirror, server, objects, segmenter };
}
