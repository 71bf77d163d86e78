// What emitting and planning need to know of each kind of layer.
import type { Layer } from './layers';

interface Traits {
  /** Its kernels are in emit/further.ts, which a page downloads only if it needs them. */
  isFurther: boolean;
  /** It can make a few rows from a few rows of its input, and so run in a chain. */
  goesByRows: boolean;
  /** Nothing is fused into it that changes what it reads, so the extents have checked its operands' sizes. */
  keepsOperands: boolean;
}

export const TRAITS = {
  import: { isFurther: false, goesByRows: true, keepsOperands: false },
  conv: { isFurther: false, goesByRows: true, keepsOperands: false },
  depthwise: { isFurther: false, goesByRows: true, keepsOperands: false },
  pool: { isFurther: false, goesByRows: true, keepsOperands: false },
  copy: { isFurther: false, goesByRows: true, keepsOperands: false },
  normalise: { isFurther: true, goesByRows: true, keepsOperands: false },
  quantise: { isFurther: true, goesByRows: false, keepsOperands: false },
  resize: { isFurther: true, goesByRows: false, keepsOperands: true },
  sequence: { isFurther: true, goesByRows: false, keepsOperands: true },
  attention: { isFurther: true, goesByRows: false, keepsOperands: true },
  product: { isFurther: true, goesByRows: false, keepsOperands: true },
} as const satisfies Record<Layer['kind'], Traits>;

type FurtherKind = { [Kind in Layer['kind']]: (typeof TRAITS)[Kind]['isFurther'] extends true ? Kind : never };
export type FurtherLayer = Extract<Layer, { kind: FurtherKind[Layer['kind']] }>;

export const isFurther = (layer: Layer): layer is FurtherLayer => TRAITS[layer.kind].isFurther;
