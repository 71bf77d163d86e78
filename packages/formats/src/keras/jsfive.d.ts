/** The part of jsfive that is used. It has no types of its own, and its version is pinned for `_dataobjects`. */
declare module 'jsfive' {
  export class Group {
    keys: string[];
    attrs: Record<string, unknown>;
    get(name: string): Group | Dataset | null;
  }
  export class File extends Group {
    constructor(buffer: ArrayBuffer);
  }
  export class Dataset {
    shape: number[];
    dtype: unknown;
    _dataobjects: {
      find_msg_type(type: number): Map<string, number>[];
      _get_data_message_properties(offset?: number): [version: number, rank: number, layout: number, offset: number];
    };
  }
}
