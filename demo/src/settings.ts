import type { PipelineOptions } from 'inferloom';

/** What whoever hosts the page has put beside it. */
export type Settings = Pick<PipelineOptions, 'models' | 'mirror' | 'server'>;

export async function readSettings(): Promise<Settings> {
  const response = await fetch('settings.json');
  if (!response.ok) throw new Error(`settings.json gave status ${response.status}. Serve it beside the page.`);
  const { models, mirror, server }: Settings = await response.json();
  return { models, mirror, server };
}
