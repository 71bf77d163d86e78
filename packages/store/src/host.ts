/** Gives the array that a file of this length is read into. */
export type Allocate = (length: number) => Uint8Array;

/** Downloaded files, by a key that is a URL. A cache that fails must not fail a load, so none of these rejects. */
export interface FileCache {
  get(key: string, allocate?: Allocate): Promise<Uint8Array | undefined>;
  /** Stores the pieces as one file, and says whether it could. */
  put(key: string, ...pieces: Uint8Array[]): Promise<boolean | undefined>;
  delete(key: string): Promise<void>;
  /** Only where compiled models are kept. */
  keys?(): Promise<string[] | undefined>;
}

/** What the store needs from its platform. */
export interface StoreHost {
  /** The URL of a path or a relative URL. */
  resolve(reference: string, base: string): URL;
  /** Reads a `file:` URL, where there are files. It may stop once it has more than `enough` bytes. */
  readFile?(url: URL, enough?: number, allocate?: Allocate): Promise<Uint8Array>;
  /** The names in a `file:` URL, if it is a folder. */
  listFolder?(url: URL): Promise<string[] | undefined>;
  /** Whether a `file:` URL names a file or a folder, and its full path. */
  exists?(url: URL): Promise<boolean>;
  pathOf?(url: URL): string;
  /** How a URL is shown to people. */
  show(url: URL): string;
  cache: FileCache;
  hub: { endpoint: string; token?: string };
}

export interface Progress {
  /** The model's name in the config. */
  model: string;
  file: string;
  /** Bytes so far, and in all when the server tells. They are equal in a file's last event. */
  loaded: number;
  total?: number;
  /** It came from the cache or the disk. */
  cached: boolean;
}
