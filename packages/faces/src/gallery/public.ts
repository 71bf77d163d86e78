// What `inferloom/gallery` exports on every platform, beside `openGallery`.
export { InferloomError } from '@inferloom/core/errors';
export type * from '../cluster/api';
export { type ClusterFace, type ClusterOptions, cluster } from '../cluster/cluster';
export { type CalibrationReport, calibrate, type LabelledFace } from './calibrate';
export { photoId } from './edits';
export type { EmbeddedFace } from './embedding';
export type { GalleryData, ImportRefusal } from './format';
export type { Gallery, GalleryOptions } from './gallery';
export type { Match } from './match';
export { Matcher, type MatcherOptions, type MatcherRow } from './matcher';
export { type NamedFace, type NamingOptions, nameFaces } from './name-faces';
export type {
  EnrolledPerson,
  EnrolOptions,
  ImportReport,
  PageOptions,
  PhotoOrId,
  RemoteGallery,
  SearchOptions,
} from './remote';
export { type Calibration, pairThreshold } from './thresholds';
