import type { EmbeddedFace } from './embedding';
import type { GalleryData, ImportRefusal } from './format';
import type { Match } from './match';
import type { Calibration } from './thresholds';

export interface EnrolledPerson {
  name: string;
  /** How many photos are enrolled. */
  photos: number;
  thumbnail?: string;
}

export interface EnrolOptions {
  /** An image, as a base64 data URL. */
  thumbnail?: string;
  /** Enrols a face even though it matches someone else, as a twin's does. */
  force?: boolean;
}

export interface ImportReport {
  /** The photos that were new. */
  added: number;
  refused: ImportRefusal[];
}

export interface PageOptions {
  /** Only the people whose names come after this one. */
  after?: string;
  limit?: number;
}

export interface SearchOptions {
  /** How many people, 10 by default and at most 1,000. */
  limit?: number;
}

/** An id from `photos`, or the face that was enrolled. */
export type PhotoOrId = string | EmbeddedFace;

/** A gallery on a server or in a database. It has the members of `Gallery`, and all are asynchronous. */
export interface RemoteGallery {
  identify(face: EmbeddedFace): Promise<Match | null>;
  identifyAll(faces: readonly EmbeddedFace[]): Promise<(Match | null)[]>;
  verify(name: string, face: EmbeddedFace): Promise<Match | null>;
  search(face: EmbeddedFace, options?: SearchOptions): Promise<Match[]>;
  people(options?: PageOptions): Promise<EnrolledPerson[]>;
  photos(name: string): Promise<string[]>;
  enrol(name: string, faces: EmbeddedFace | readonly EmbeddedFace[] | undefined, options?: EnrolOptions): Promise<void>;
  rename(from: string, to: string): Promise<void>;
  merge(from: string, into: string): Promise<void>;
  split(name: string, photos: readonly PhotoOrId[], to: string): Promise<void>;
  removePhoto(name: string, photo: PhotoOrId): Promise<boolean>;
  remove(name: string): Promise<boolean>;
  setCalibration(calibration: Calibration): Promise<void>;
  export(names?: readonly string[]): Promise<GalleryData>;
  exportJson(): AsyncIterable<string>;
  import(data: unknown): Promise<ImportReport>;
  close(): Promise<void>;
}
