import { InferloomError, type ModelConfig, type ModelSource, type PipelineOptions } from 'inferloom';

/** What whoever hosts the page has put beside it. */
export interface Settings extends Pick<PipelineOptions, 'models' | 'mirror' | 'server'> {
  /** The models of the liveness check, objects.html and blur.html, which the file lists among `models`. */
  mesh?: ModelSource | ModelConfig;
  objects?: ModelSource | ModelConfig;
  segmenter?: ModelSource | ModelConfig;
}

let known: Settings | undefined;

async function fetchSettings(): Promise<Settings> {
  const response = await fetch('settings.json');
  if (!response.ok) throw new Error(`It gave status ${response.status}.`);
  const { models: all, mirror, server }: Settings = await response.json();
  const { mesh, objects, segmenter, ...models } = all ?? {};
  return { models, mirror, server, mesh, objects, segmenter };
}

/** Read once, so that the switches still work when the site has gone down. */
export async function readSettings(): Promise<Settings> {
  known ??= await fetchSettings().catch((error) => {
    const reason = `settings.json could not be read: ${error.message}`;
    throw new InferloomError('download-failed', { reason, remedy: 'Serve it beside the page.' });
  });
  return known;
}
