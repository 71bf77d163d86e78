// What `inferloom/gallery` exports on every platform, beside `openGallery`.
export { InferloomError } from '@inferloom/core/errors';
export type * from '../cluster/api';
export { type ClusterFace, type ClusterOptions, cluster } from '../cluster/cluster';
export { type CalibrationReport, calibrate, type LabelledFace } from './calibrate';
export type { EmbeddedFace } from './embedding';
export type { GalleryData, ImportRefusal } from './format';
export type { EnrolledPerson, EnrolOptions, Gallery, GalleryOptions, ImportReport } from './gallery';
export type { Match } from './match';
export { Matcher, type MatcherOptions, type MatcherRow } from './matcher';
export { type NamedFace, type NamingOptions, nameFaces } from './name-faces';
export { type Calibration, pairThreshold } from './thresholds';
