import numpy as np
import openvino as ov
import openvino.opset13 as ops

from .case import case, f32, floats, i64, weights

BATCH, STEPS, WIDTH, SIZE = 2, 5, 3, 4
x, lengths = floats(BATCH, STEPS, WIDTH), np.int32([5, 3])


def cell(gates, *leading, biases=None):
    rows = gates * SIZE
    return [weights(*leading, rows, WIDTH), weights(*leading, rows, SIZE), weights(*leading, (biases or gates) * SIZE)]


state = lambda *shape: floats(BATCH, *shape, SIZE)
case("lstm_cell", lambda *given: ops.lstm_cell(*given, *cell(4), SIZE), x[:, 0], state(), state())
for late in [False, True]:
    build = lambda x, h, late=late: ops.gru_cell(x, h, *cell(3, biases=3 + late), SIZE, linear_before_reset=late)
    case(f"gru_cell {late}", build, x[:, 0], state())
for direction, ways in [("forward", 1), ("reverse", 1), ("bidirectional", 2)]:
    build = lambda *given, d=direction, n=ways: ops.lstm_sequence(*given, *cell(4, n), SIZE, d)
    case(f"lstm_sequence {direction}", build, x, state(ways), state(ways), lengths)
    late = ways == 2
    build = lambda *given, d=direction, n=ways, late=late: ops.gru_sequence(*given, *cell(3, n, biases=3 + late), SIZE, d, linear_before_reset=late)
    case(f"gru_sequence {direction}", build, x, state(ways), lengths)


def iterate(x, h, c, walk):
    step, hidden, memory = [ops.parameter(shape, f32) for shape in [(BATCH, 1, WIDTH), (BATCH, SIZE), (BATCH, SIZE)]]
    made = ops.lstm_cell(ops.squeeze(step, i64(1)), hidden, memory, *cell(4), SIZE)
    results = [ops.result(each) for each in [ops.unsqueeze(made.output(0), i64(1)), made.output(0), made.output(1)]]
    loop = ops.tensor_iterator()
    loop.set_body(ov.Model(results, [step, hidden, memory]))
    loop.set_sliced_input(step, x.output(0), *walk, 1)
    loop.set_merged_input(hidden, h.output(0), results[1].output(0))
    loop.set_merged_input(memory, c.output(0), results[2].output(0))
    return [loop.get_concatenated_slices(results[0].output(0), *walk, 1), loop.get_iter_value(results[2].output(0), -1)]


# The start, the stride, the size of a part and the end.
for walk in [(0, 1, 1, -1), (-1, -1, 1, 0)]:
    case(f"tensor_iterator {walk}", lambda *given, walk=walk: iterate(*given, walk), x, state(), state())

for merges in [True, False]:
    mask = f32(np.arange(12)[:, None] < [12, 7])
    case(f"ctc_greedy_decoder {merges}", lambda x, m, g=merges: ops.ctc_greedy_decoder(x, m, g), floats(12, 2, 3), mask, free=(0, 1))
    build = lambda x, n, g=merges: ops.ctc_greedy_decoder_seq_len(x, n, None if g else np.int32(0), g)
    case(f"ctc_greedy_decoder_seq_len {merges}", build, floats(2, 12, 3), np.int32([12, 7]), free=(0, 1))

heads = [floats(2, 3, 5, 4) for _ in range(3)]
case("attention", ops.scaled_dot_product_attention, *heads, free=(0, 2))
case("causal attention", lambda *given: ops.scaled_dot_product_attention(*given, causal=True), *heads, free=(0, 2))
case("masked attention", lambda *given: ops.scaled_dot_product_attention(*given, f32(0.3)), *heads, floats(5, 5))
