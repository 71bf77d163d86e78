// All that a format's translator needs. Its functions are used as `g.add`, after `import * as g`. Each takes values and
// gives one, and the operator table supplies its type, its shape and, where it can, its elements. `buildModel` then
// collects the `Graph`.
export * from '../errors';
export * from '../ops/dims';
export { dimsIn } from '../ops/operands';
export { spanOf } from '../ops/windows';
export { isFloat } from '../tensor/cast';
export * from '../within';
export * from './activations';
export * from './blocks';
export * from './budget';
export * from './categories';
export * from './convolution';
export * from './elementwise';
export * from './known';
export * from './layout';
export * from './loop';
export * from './matmul';
export * from './move';
export * from './normalisation';
export * from './order';
export * from './pad';
export * from './pooling';
export * from './recurrent';
export * from './reduce';
export * from './reshape';
export * from './resize';
export * from './sink';
export * from './slice';
export * from './stored';
export * from './subscript';
export * from './value';
export * from './window';
export * from './write';
