import type { Preprocessing } from '@inferloom/core';
import { conform } from '../../format';
import { unsupportedSetting } from '../../metadata/config-files';
import { processorReader, processorSchema, timmPreprocessing, timmSchema } from '../../metadata/image-processor';
import type { Checkpoint } from '../architecture';

export const PROCESSOR = 'preprocessor_config.json';

/** `usual` is the processor of a file that names none. Without the file, a step asks for the settings. */
export async function readProcessor({ files }: Checkpoint, usual: string): Promise<Preprocessing | undefined> {
  const processor = await files.jsonIfPresent(PROCESSOR, processorSchema);
  if (!processor) return undefined;
  const type = processor.image_processor_type ?? processor.feature_extractor_type ?? usual;
  const read = processorReader(type);
  if (!read) throw unsupportedSetting('image_processor_type', type, PROCESSOR);
  const preprocessing = read(processor);
  if (preprocessing) return preprocessing;
  const { size, crop_size, do_resize, do_center_crop, pad_size } = processor;
  throw unsupportedSetting('size', { size, crop_size, do_resize, do_center_crop, pad_size }, PROCESSOR);
}

/** What timm's config.json says of the image, after a check of what it says of the network. */
export function readTimmConfig({ config }: Checkpoint): { preprocessing: Preprocessing; channels: number } {
  const published = conform(timmSchema, config.pretrained_cfg, '"pretrained_cfg" in config.json');
  if ((config.global_pool ?? 'avg') !== 'avg') throw unsupportedSetting('global_pool', config.global_pool);
  if (published.crop_mode === 'border') throw unsupportedSetting('crop_mode', 'border');
  return { preprocessing: timmPreprocessing(published), channels: published.input_size[0] };
}
