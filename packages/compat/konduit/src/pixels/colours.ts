import * as z from 'zod/mini';

const NAMED: Record<string, string> = {
  ...{ white: '#ffffff', silver: '#c0c0c0', gray: '#808080', black: '#000000' },
  ...{ red: '#ff0000', maroon: '#800000', yellow: '#ffff00', olive: '#808000' },
  ...{ lime: '#00ff00', green: '#008000', aqua: '#00ffff', teal: '#008080' },
  ...{ blue: '#0000ff', navy: '#000080', fuchsia: '#ff00ff', purple: '#800080' },
};

/** One of Konduit's forms of a colour as `#rrggbb`, or `undefined`. */
export function toHex(written: string): string | undefined {
  const colour = written.toLowerCase().replaceAll(' ', '');
  if (Object.hasOwn(NAMED, colour)) return NAMED[colour];
  const levels = /^rgb\((\d+),(\d+),(\d+)\)$/.exec(colour)?.slice(1).map(Number);
  const hex = levels ? `#${levels.map((level) => level.toString(16).padStart(2, '0')).join('')}` : colour;
  return /^#[\da-f]{6}$/.test(hex) ? hex : undefined;
}

const FORMS = `Write "#788e87" in quotes, "rgb(128,0,255)", or one of ${Object.keys(NAMED).join(', ')}.`;
export const colour = z
  .string()
  .check(z.refine((text) => toHex(text) !== undefined, `This is not a colour.\n${FORMS}`));
