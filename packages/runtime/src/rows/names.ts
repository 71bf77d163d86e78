// The names that the table steps and a table's reader must agree on.
export { REJECTION } from '@inferloom/steps/table/rejection';
export { looseName } from '@inferloom/steps/table/rows';
