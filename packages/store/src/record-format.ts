// A record is plain data with shared parts, as a structured clone takes, and a body of bytes. The Cache API holds only
// bytes, so the data is written as a table in JSON. A zero byte follows it, and then the bytes of its typed arrays, so
// that one read gives the value. The body, and arrays for which there is no room, go in parts, each an entry of its own.

/** A value, which refers to earlier ones by their places. A typed array has its offset after the table, or its first part. */
export type Row =
  | string
  | number
  | boolean
  | null
  | ['undefined']
  | ['Number' | 'BigInt', string]
  | ['Array' | 'Map' | 'Object', number[]]
  | [`${string}Array`, start: number, bytes: number, isInParts: boolean];

export interface Header {
  /** The last is the record's value. */
  rows: Row[];
  /** Of each part. The body's come first. */
  hashes: string[];
}

/** Bytes that are copied out a part at a time. */
export interface Body {
  length: number;
  slice(start: number, end: number): Uint8Array;
}
