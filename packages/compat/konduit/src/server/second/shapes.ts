// Boxes and points pass through a pipeline as maps with the keys that they have in JSON.
export const CORNERS = ['@x1', '@x2', '@y1', '@y2'] as const;
export const CENTRE = ['@cx', '@cy', '@h', '@w'] as const;
export const COORDINATES = '@Coords';

/** The keys of a map that is a box. */
export const sidesOf = (map: object): readonly string[] | undefined =>
  [CENTRE, CORNERS].find((keys) => keys.some((key) => key in map));
