// The names that the table steps and a table's reader must agree on.
export { REJECTION } from '../steps/rejection';
export { looseName } from '../steps/rows';
