// What `inferloom/vision` exports.
export type { Detection } from './boxes/detections';
export type { Mask } from './masks/mask';
export type { Box } from './pixels/image';
export { type ClassifyOptions, classify, type Label } from './presets/classify';
export { type DetectOptions, detect, type TrackedDetection } from './presets/detect';
export { type EmbedImageOptions, embedImage } from './presets/embed-image';
export type { PixelOptions } from './presets/pixels';
export { type SegmentOptions, segment } from './presets/segment';
