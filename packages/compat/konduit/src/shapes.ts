// Boxes and points pass through a pipeline as maps with the keys that they have in JSON.
import { isRecord } from '@inferloom/core';
import { centreOf } from '@inferloom/vision/boxes/box';
import type { Box } from '@inferloom/vision/pixels/image';
import type { Point } from '@inferloom/vision/pixels/warp';

export const CORNERS = ['@x1', '@x2', '@y1', '@y2'] as const;
export const CENTRE = ['@cx', '@cy', '@h', '@w'] as const;
export const COORDINATES = '@Coords';

/** The keys of a map that is a box. */
export const sidesOf = (map: object): readonly string[] | undefined =>
  [CENTRE, CORNERS].find((keys) => keys.some((key) => key in map));

export interface Notes {
  label?: string;
  probability?: number;
}
export type NotedBox = Box & Notes;
export type NotedPoint = Point & Notes;

export const notesOf = ({ label, probability }: { label?: unknown; probability?: unknown }): Notes => ({
  ...(label != null && { label: String(label) }),
  ...(probability != null && { probability: Number(probability) }),
});

const isFiniteNumber = (value: unknown): boolean => typeof value === 'bigint' || Number.isFinite(value);
const numbersIn = (list: unknown): number[] =>
  Array.isArray(list) && list.every(isFiniteNumber) ? list.map(Number) : [];

/** A config writes the same keys without the "@". */
export function readBox(value: unknown): NotedBox | undefined {
  if (!isRecord(value)) return undefined;
  const read = (keys: readonly string[]) => numbersIn(keys.map((key) => value[key] ?? value[key.slice(1)]));
  const [corners, centre] = [read(CORNERS), read(CENTRE)];
  const [a = 0, b = 0, c = 0, d = 0] = corners.length > 0 ? corners : centre;
  if (corners.length > 0)
    return { x: Math.min(a, b), y: Math.min(c, d), width: Math.abs(b - a), height: Math.abs(d - c), ...notesOf(value) };
  const [width, height] = [Math.abs(d), Math.abs(c)];
  return centre.length > 0 ? { x: a - width / 2, y: b - height / 2, width, height, ...notesOf(value) } : undefined;
}

/** A config writes `coords`. */
export function readPoint(value: unknown): NotedPoint | undefined {
  if (!isRecord(value)) return undefined;
  const [x, y, z] = numbersIn(value[COORDINATES] ?? value.coords);
  return x === undefined || y === undefined || z !== undefined ? undefined : { x, y, ...notesOf(value) };
}

export function byCorners(box: NotedBox): object {
  return { '@x1': box.x, '@x2': box.x + box.width, '@y1': box.y, '@y2': box.y + box.height, ...notesOf(box) };
}

export function byCentre(box: NotedBox): object {
  const { x, y } = centreOf(box);
  return { '@cx': x, '@cy': y, '@h': box.height, '@w': box.width, ...notesOf(box) };
}

export const writePoint = (point: NotedPoint): object => ({ [COORDINATES]: [point.x, point.y], ...notesOf(point) });
