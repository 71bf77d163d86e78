import type { Handlers } from '@inferloom/runtime/service/serve';
import type { Rows, RowsDescription, ScoredRows } from './columns';
import { describeRows } from './describe';
import { scoreRows } from './score';

/** The calls that scoring a table adds to a worker in Node. */
export interface RowCalls {
  describeRows(): RowsDescription;
  /** For the user's own tables, never for a server's requests: a string may be an image's path. */
  scoreRows(rows: Rows): ScoredRows;
}

export const rowCalls: Handlers<RowCalls> = { describeRows, scoreRows };
