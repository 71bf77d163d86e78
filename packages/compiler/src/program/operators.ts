// All the reference operators: the graph's, and a few that only lowering writes.
import { invalid } from '@inferloom/graph/errors';
import { isSameShape, show } from '@inferloom/graph/ops/dims';
import type { Operand, Operator, Operators } from '@inferloom/graph/ops/operator';
import { OPERATORS } from '@inferloom/graph/ops/table';
import { contiguous } from '@inferloom/graph/tensor/move';
import { broadcast, compact } from '@inferloom/graph/tensor/view';

/** Checks that reshaping the first input by the second gives the shape of the third. It reads only the second. */
const checkShape: Operator = {
  infer([x, pattern, assumed], call) {
    const { shape = [] } = (OPERATORS.Reshape as Operator).infer([x, pattern], call);
    const isRight = isSameShape(shape, (assumed as Operand).shape) || !shape.every(Number.isInteger);
    return isRight ? { shape: [0] } : invalid(`${show(x.shape)} is reshaped to ${show(shape)}`);
  },
  evaluate: () => ({ shape: [0], data: new Float32Array() }),
};

/**
 * An attention mask as four axes, of which the items and the queries are 1 long if they only repeat. Only a run can tell
 * that. A last axis of 1 is repeated for as many keys as the second input says.
 */
const attentionMask: Operator = {
  infer: ([{ shape }]) => ({ shape: [1, 1, 1, ...shape].slice(-4) }),
  evaluate([x, count]) {
    const [, heads = 1, , columns = 1] = [1, 1, 1, ...x.shape].slice(-4);
    const keys = columns === 1 && count ? (contiguous(count)[0] as number) : columns;
    const distinct = compact(x);
    const [batch = 1, , queries = 1] = [1, 1, 1, ...distinct.shape].slice(-4);
    const shape = [batch, heads, queries, keys];
    return { shape, data: contiguous(broadcast(distinct, shape)) };
  },
};

export const REFERENCE: Operators = { ...OPERATORS, CheckShape: checkShape, AttentionMask: attentionMask };
