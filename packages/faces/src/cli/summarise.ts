import type { Expressions, Pose } from '../mesh/types';

const STRONG = 0.5;
const MAX_SHOWN = 2;

function strongestOf(expressions: Expressions): string {
  const strong = Object.entries(expressions).filter(([, strength]) => strength >= STRONG);
  const names = strong.sort(([, a], [, b]) => b - a).map(([name]) => name);
  return names.slice(0, MAX_SHOWN).join(', ') || 'neutral';
}

const anglesOf = (pose: Pose): string =>
  (['yaw', 'pitch', 'roll'] as const).map((angle) => `${angle} ${Math.round(pose[angle])}°`).join(', ');

/** A face's field in a few words, for the table that `run` prints. Other pipelines' fields may have the same names. */
export function summarise(value: unknown, field?: string): string | undefined {
  const record = Object(value);
  if (field === 'match' && value === null) return 'unknown';
  if (field === 'quality' && Array.isArray(record.flags)) return record.flags.join(', ') || 'good';
  if (field === 'mesh' && record[0]?.z !== undefined) return `${record.length} points`;
  if (field === 'pose' && 'yaw' in record && 'matrix' in record) return anglesOf(record);
  if (field === 'expressions' && 'jawOpen' in record) return strongestOf(record);
  return undefined;
}
