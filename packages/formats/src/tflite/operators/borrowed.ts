// Operators that are TensorFlow's, under other names and with their attributes in numbered fields.

import { forOperators } from '../../tables';
import type { Settings } from '../../tensorflow/attributes';
import { translateOperator } from '../../tensorflow/operators/all';
import { typeOf } from '../constants';
import { itemAt } from '../document';
import type { Operands, Operator, Operators } from './operands';

const like =
  (op: string, settingsOf?: (operands: Operands) => Settings): Operator =>
  (operands) =>
    translateOperator(op, operands.inputs, settingsOf?.(operands));

const PLAIN = `ABS=Abs NEG=Neg SIGN=Sign SQRT=Sqrt RSQRT=Rsqrt SQUARE=Square EXP=Exp LOG=Log SIN=Sin COS=Cos CEIL=Ceil
  ROUND=Round TANH=Tanh LOGISTIC=Sigmoid RELU=Relu RELU6=Relu6 ELU=Elu LOG_SOFTMAX=LogSoftmax POW=Pow MAXIMUM=Maximum
  MINIMUM=Minimum FLOOR_DIV=FloorDiv FLOOR_MOD=FloorMod SQUARED_DIFFERENCE=SquaredDifference ADD_N=AddN
  ZEROS_LIKE=ZerosLike EQUAL=Equal NOT_EQUAL=NotEqual LESS=Less LESS_EQUAL=LessEqual GREATER=Greater
  LOGICAL_AND=LogicalAnd LOGICAL_OR=LogicalOr LOGICAL_NOT=LogicalNot SELECT=Select SELECT_V2=SelectV2 WHERE=Where
  RANK=Rank EXPAND_DIMS=ExpandDims TRANSPOSE=Transpose FILL=Fill BROADCAST_TO=BroadcastTo BROADCAST_ARGS=BroadcastArgs
  TILE=Tile RANGE=Range PAD=Pad SLICE=Slice REVERSE_V2=ReverseV2 GATHER_ND=GatherNd TOPK_V2=TopKV2 SPLIT_V=SplitV
  SPACE_TO_BATCH_ND=SpaceToBatchND BATCH_TO_SPACE_ND=BatchToSpaceND`;
const REDUCTIONS = 'MEAN=Mean SUM=Sum REDUCE_PROD=Prod REDUCE_MAX=Max REDUCE_MIN=Min REDUCE_ANY=Any REDUCE_ALL=All';

export const outputType = ({ operation }: Operands) => typeOf(itemAt(operation.outputs, 0, 'output'));

const resize = (op: string, field: number): Operator =>
  like(op, (given) => ({ align_corners: given.flag(field), half_pixel_centers: given.flag(field + 1) }));

export const BORROWED: Operators = {
  ...forOperators(PLAIN, like),
  ...forOperators(REDUCTIONS, (op) => like(op, (given) => ({ keep_dims: given.flag(0) }))),
  ...forOperators('ARG_MAX=ArgMax ARG_MIN=ArgMin', (op) => like(op, (given) => ({ output_type: outputType(given) }))),
  ...forOperators('DEPTH_TO_SPACE=DepthToSpace SPACE_TO_DEPTH=SpaceToDepth', (op) =>
    like(op, (given) => ({ block_size: given.integer(0) })),
  ),
  RESIZE_BILINEAR: resize('ResizeBilinear', 2),
  RESIZE_NEAREST_NEIGHBOR: resize('ResizeNearestNeighbor', 0),
  BATCH_MATMUL: like('BatchMatMulV2', (given) => ({ adj_x: given.flag(0), adj_y: given.flag(1) })),
  CUMSUM: like('Cumsum', (given) => ({ exclusive: given.flag(0), reverse: given.flag(1) })),
  SHAPE: like('Shape', (given) => ({ out_type: outputType(given) })),
  SQUEEZE: like('Squeeze', (given) => ({ squeeze_dims: given.integers(0) })),
  PACK: like('Pack', (given) => ({ axis: given.integer(1) })),
  UNPACK: like('Unpack', (given) => ({ num: given.integer(0), axis: given.integer(1) })),
  SPLIT: like('Split', (given) => ({ num_split: given.integer(0) })),
  ONE_HOT: like('OneHot', (given) => ({ axis: given.integer(0) })),
  MIRROR_PAD: like('MirrorPad', (given) => ({ mode: given.choice(0) === 0 ? 'REFLECT' : 'SYMMETRIC' })),
  REVERSE_SEQUENCE: like('ReverseSequence', (given) => ({ seq_dim: given.integer(0), batch_dim: given.integer(1) })),
  LOCAL_RESPONSE_NORMALIZATION: like('LRN', (given) => ({
    depth_radius: given.integer(0),
    bias: given.float(1),
    alpha: given.float(2),
    beta: given.float(3),
  })),
};
