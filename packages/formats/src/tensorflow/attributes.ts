import { Attributes } from '../attributes';
import type { Shape } from '../shapes';
import { words } from '../tables';
import type { Tensor } from './tensorflow_pb';
import { computedType, type Numeric } from './types';

type Single = number | boolean | string | { shape?: Shape } | { function: string } | { tensor: Tensor };

/** An element type is given by its name, and a kind of attribute that nothing reads as `{}`. */
export type Settings = Record<string, Single | Single[]>;

/** These repeat the operands' types and number, or tune TensorFlow's own runtime. They change no result. */
const IGNORED = new Set(
  words(`N U SrcT Index index_type shape_type use_cudnn_on_gpu grad_a grad_b grad_x grad_y validate_indices
    validate_shape use_locking config config_proto executor_type parallel_iterations is_stateless container debug_name
    allowed_devices`),
);

/** Exporters may leave out any attribute that has its default. */
export class NodeAttributes extends Attributes {
  override get unread(): string[] {
    return super.unread.filter((name) => !IGNORED.has(name) && !/^(_|T[A-Za-z_]*$)/.test(name));
  }

  type(name: string, fallback?: Numeric): Numeric {
    return computedType(this.text(name, fallback));
  }

  function(name: string): string {
    return this.check(name, Object(this.get(name)).function, 'a function', (called) => called !== undefined);
  }

  tensor(name: string): Tensor {
    return this.check(name, Object(this.get(name)).tensor, 'a tensor', Boolean);
  }
}
