"""Reads cases as JSON, and writes what Hugging Face's Rust tokenisers and ONNX Runtime make of them."""
import json
import sys

import numpy as np
import onnxruntime
from tokenizers import BertWordPieceTokenizer, Tokenizer


def answer(file, texts, maxLength, pairs=None, lowerCase=True, specialTokens=True, model=None):
    tokeniser = Tokenizer.from_file(file) if file.endswith(".json") else BertWordPieceTokenizer(file, lowercase=lowerCase)
    tokeniser.enable_truncation(maxLength)
    tokeniser.enable_padding(pad_id=tokeniser.token_to_id("<pad>") or 0)
    rows = tokeniser.encode_batch(list(zip(texts, pairs)) if pairs else texts, add_special_tokens=specialTokens)
    ids, mask, types = ([getattr(row, name) for row in rows] for name in ("ids", "attention_mask", "type_ids"))
    if not model:
        return {"ids": ids, "mask": mask, "types": types}
    feeds = {"input_ids": ids, "attention_mask": mask, "token_type_ids": types}
    (states,) = onnxruntime.InferenceSession(model).run(["last_hidden_state"], feeds)
    sums = (states * np.array(mask)[:, :, None]).sum(1)
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True)).ravel().tolist()


json.dump([answer(**case) for case in json.load(sys.stdin.buffer)], sys.stdout)
