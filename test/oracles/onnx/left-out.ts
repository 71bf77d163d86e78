// The cases that are not run, though their operators and types are claimed. The test checks that each would fail.

const named = (stem, endings) => endings.split(' ').map((ending) => stem + ending);
const SMALL_LOGS = ['32', '64'].flatMap((bits) =>
  named(`logsoftmax_small_log_probability_float${bits}_axis_`, '0 1 -1'),
);

/** By reason. The compiler refuses these, so that ONNX Runtime runs them. */
export const REFUSED = {
  'only training has it': [
    ...named('batchnorm_', 'example_training_mode epsilon_training_mode'),
    ...named('dropout_default_mask', ' _ratio'),
    ...named('training_dropout', ' _mask _default _default_mask _zero_ratio _zero_ratio_mask'),
  ],
  'only constant weights may be quantised in blocks': [
    'dequantizelinear_blocked',
    ...named('quantizelinear_blocked_', 'asymmetric symmetric'),
  ],
  'attention with a cache': [
    ...named('attention_4d_', 'with_past_and_present causal_with_past_and_present'),
    ...named('attention_4d_gqa_with_past_and_present', ' _fp16'),
    ...named('attention_4d_diff_heads_with_past_and_present', ' _mask3d _mask4d'),
    ...named('attention_4d_with_past_and_present_qk_matmul', ' _bias _bias_3d_mask _bias_4d_mask'),
    ...named('attention_4d_with_past_and_present_qk_matmul_bias_', '3d_mask_causal 4d_mask_causal'),
    ...named('attention_3d_', 'gqa_with_past_and_present diff_heads_with_past_and_present'),
    ...named('attention_3d_with_past_and_present', ' _qk_matmul _qk_matmul_bias _qk_matmul_softcap _qk_matmul_softmax'),
    ...named('attention_4d_', 'diff_heads_mask4d_padded_kv gqa_causal_nonpad_decode gqa_causal_nonpad_decode_fp16'),
    ...named('attention_4d_causal_nonpad_', 'continued_prefill negative_offset_structural_empty'),
    ...named('attention_4d_causal_nonpad_', 'attn_mask_composition batch_prefill'),
  ],
  'attention with fewer heads of keys than of queries': ['3d', '4d'].flatMap((rank) =>
    named(`attention_${rank}_gqa`, ' _scaled _causal _attn_mask _softcap'),
  ),
  'attention with a soft cap': [
    ...named('attention_3d_', 'softcap diff_heads_sizes_softcap'),
    ...named('attention_4d_', 'softcap diff_heads_sizes_softcap softcap_neginf_mask softcap_neginf_mask_poison'),
  ],
  'attention that gives its scores too': [
    ...named('attention_4d_with_qk_matmul', ' _bias _softcap _softmax'),
    ...named('attention_23_', 'fullymasked_qk_matmul_output_mode3_zero'),
    ...named('attention_24_', 'fullymasked_qk_matmul_output_mode3_zero qk_matmul_output_mode3_softmax_precision'),
  ],
  'attention within a window': [
    ...named('attention_', 'bidirectional_window 3d_local_window'),
    ...named('attention_local_window', ' _rank1_boolean_mask _with_past _gqa_rank4_mask'),
    ...named('attention_local_window_ext_cache_', 'rank3_head_mask rank4_batch_mask rank2_mask float16_mask'),
  ],
};

/** By reason. These expect what the specification does not ask for, and are held to ONNX Runtime's numbers instead. */
export const DIFFERENT = {
  'it counts the part of a window that is past the padding, which ONNX Runtime does not': [
    'averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True',
  ],
  'it expects the rounding of float16 at each step, and float32 is used': [
    'attention_4d_gqa_with_past_and_present_fp16_expanded',
  ],
  'it expects a logarithm of 1 + x that its own graph, which adds first, cannot give': SMALL_LOGS.flatMap((name) =>
    named(name, '_expanded _expanded_ver18'),
  ),
};

/** These take 1 + erf(x) or 1 + tanh(x) near 0, where SIMD's last bits are all that is left. Compiled, they have this `atol`. */
export const CANCELLING = {
  names: named('geglu', '_expanded _approximate_none_expanded _tanh_expanded _float16_expanded'),
  atol: 2e-6,
};

const LEFT_OUT = [REFUSED, DIFFERENT].flatMap((reasons) => Object.values(reasons).flat());
export const isKept = ({ name }) => !LEFT_OUT.includes(name);
