import { ARITHMETIC } from './arithmetic';
import { MOVES } from './moves';
import type { Operators } from './operator';
import { RESHAPES } from './reshapes';
import { SLICES } from './slices';

/** The part of the table that a page downloads with the compiler. */
export const BASIC_OPERATORS: Operators = { ...ARITHMETIC, ...MOVES, ...RESHAPES, ...SLICES };
