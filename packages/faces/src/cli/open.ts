import { isDatabaseUrl } from '../gallery/database-url';
import type { Gallery, GalleryOptions } from '../gallery/gallery';
import type { RemoteGallery } from '../gallery/remote';

export type OpenGallery<Opened = Gallery> = (file: string, options?: GalleryOptions) => Promise<Opened>;

/** Opens a file, or connects to a database without loading its people. */
export type ReachGallery = OpenGallery<Gallery | RemoteGallery>;

export const openOrConnect =
  (open: OpenGallery, connect: OpenGallery<RemoteGallery>): ReachGallery =>
  (location, options) =>
    (isDatabaseUrl(location) ? connect : open)(location, options);

/** For the start of a sentence. A URL is never printed, since it may hold a password. */
export const labelOf = (location: string): string => (isDatabaseUrl(location) ? 'The database' : location);
