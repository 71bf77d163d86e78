"""Records what transformers gives with the model card's recipe, for text.test.ts and page.spec.ts.

Needs torch and transformers. Run: python test/oracles/steps/record_embeddings.py && npm run format
"""
import base64
import json
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
# That of its sentence_bert_config.json.
MAX_LENGTH = 256
TEXTS = [
    "The ferry leaves at nine, if the wind drops.",
    "Crème brûlée à São Paulo, naïve Ångström, İstanbul, Straße, e\u0301",
    "東京は晴れです。北京欢迎你 안녕하세요 a\U00020bb7b",
    "Well done 👍🏽🎉 ❤️ 👨‍👩‍👧",
    "",
    " \t\r\n\u00a0",
    "ΟΔΥΣΣΕΥΣ и Одиссей, مرحبا, नमस्ते",
    "zero\u200bwidth\u00adsoft \x00 $5.99 a_b@c.org ﬁ ２ [MASK] constructor " + "x" * 120,
    "Long words go on and on. " * 60,
]

tokens = AutoTokenizer.from_pretrained(MODEL)(
    TEXTS, padding=True, truncation=True, max_length=MAX_LENGTH, return_tensors="pt"
)
with torch.no_grad():
    states = AutoModel.from_pretrained(MODEL)(**tokens).last_hidden_state
mask = tokens["attention_mask"][:, :, None]
vectors = torch.nn.functional.normalize((states * mask).sum(1) / mask.sum(1))
recorded = {"texts": TEXTS, "vectors": base64.b64encode(vectors.numpy().astype("<f4").tobytes()).decode()}
Path(__file__).with_name("embeddings.json").write_text(json.dumps(recorded))
