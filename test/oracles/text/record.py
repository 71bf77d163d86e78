"""Records what sentence-transformers and transformers give, for the tests beside it.

Needs torch, sentence-transformers and sentencepiece. Run: python test/oracles/text/record.py && npm run format
"""
import base64
import json
import tempfile
import unicodedata
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from sentence_transformers import CrossEncoder, SentenceTransformer
from transformers import AutoTokenizer, pipeline

QUERY = "When does the ferry leave?"
TEXTS = [
    "The ferry leaves at nine, if the wind drops.",
    "  A dull film, with a WORSE ending: AC/DC <b>deserve</b> more.\n",
    "Crème brûlée à São Paulo, naïve Ångström, İstanbul, Straße, e\u0301",
    "東京は晴れです。北京欢迎你 안녕하세요 a\U00020bb7b",
    "Well done 👍🏽🎉 ❤️ 👨‍👩‍👧",
    "",
    "ΟΔΥΣΣΕΥΣ и Одиссей, مرحبا, नमस्ते",
    unicodedata.normalize("NFD", "한국어 Tiếng Việt") + " ｶﾞ ㍿ ½ wait\x85 zero\u200b",
    "Long words go on and on. " * 90 + "The ferry is wonderful.",
]
# Each is loaded from just these files, so that a bare vocabulary is tried too.
TOKENISERS = {
    "google/siglip-base-patch16-224": ["tokenizer.json", "spiece.model"],
    "FacebookAI/xlm-roberta-base": ["tokenizer.json"],
    "FacebookAI/roberta-base": ["vocab.json", "merges.txt"],
    "sentence-transformers/all-mpnet-base-v2": ["vocab.txt"],
}
MAX_TOKENS = 48


def packed(values, dtype):
    return base64.b64encode(torch.as_tensor(values, dtype=dtype).numpy().tobytes()).decode()


def tokens_of(name, files):
    with tempfile.TemporaryDirectory() as folder:
        for file in ["config.json", "tokenizer_config.json", *files]:
            hf_hub_download(name, file, local_dir=folder)
        ids = AutoTokenizer.from_pretrained(folder)(TEXTS, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    files = [file for file in ["tokenizer_config.json", *files] if file != "spiece.model"]
    return {"files": files, "ids": [" ".join(map(str, row)) for row in ids]}


embedder = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
classifier = pipeline("text-classification", "distilbert/distilbert-base-uncased-finetuned-sst-2-english")
ranker = CrossEncoder("cross-encoder/ms-marco-MiniLM-L6-v2", activation_fn=torch.nn.Identity())
recorded = {
    "query": QUERY,
    "texts": TEXTS,
    "embeddings": [packed(row, torch.float32) for row in embedder.encode(TEXTS, batch_size=1)],
    "labels": classifier(TEXTS, top_k=None, truncation=True),
    "scores": ranker.predict([(QUERY, text) for text in TEXTS], batch_size=1).tolist(),
    "maxTokens": MAX_TOKENS,
    "tokenisers": {name: tokens_of(name, files) for name, files in TOKENISERS.items()},
}
Path(__file__).with_name("recorded.json").write_text(json.dumps(recorded))
