import type { Box } from '../pixels/image';

export const describeBox = ({ x, y, width, height }: Box): string =>
  `${width.toFixed(0)}×${height.toFixed(0)} at ${x.toFixed(0)}, ${y.toFixed(0)}`;
