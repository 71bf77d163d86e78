"""Records what transformers, sentence-transformers and timm give for real checkpoints, for published.test.ts.

Needs torch, transformers, sentence-transformers, timm and sentencepiece.
Run: python test/oracles/architectures/record-published.py
"""
import json
from pathlib import Path

import sentence_transformers
import timm
import torch
import transformers as tf
from PIL import Image

HERE = Path(__file__).parent
PHOTO = Image.open(HERE.parent.parent / "node_modules/@vladmandic/face-api/demo/sample2.jpg").convert("RGB")
TEXTS = ["A group of friends pose for a photo.", "The film was slow, dull and far too long, and I left early."]


def rounded(tensor):
    return [float(f"{value:.5g}") for value in tensor.flatten().tolist()]


def load(kind, source, **settings):
    return kind.from_pretrained(source[0], revision=source[1], **settings)


def pixels(source, **settings):
    # The other backend, torchvision, rounds a resize differently.
    return load(tf.AutoImageProcessor, source, backend="pil")(PHOTO, return_tensors="pt", **settings)


def tokens(source, *texts):
    has_types = load(tf.AutoConfig, source).model_type == "bert"
    return load(tf.AutoTokenizer, source)(*texts, padding=True, return_token_type_ids=has_types, return_tensors="pt")


def best(logits):
    scores, classes = logits[0].topk(5)
    return {"classes": classes.tolist(), "logits": rounded(scores)}


def of_texts(inputs, output, value):
    return {"inputs": {name: each.tolist() for name, each in inputs.items()}, "output": output, "values": rounded(value)}


def vit(source):
    return best(load(tf.AutoModelForImageClassification, source)(**pixels(source)).logits)


def mobilenet(source):
    model = timm.create_model("hf-hub:" + "@".join(source), pretrained=True).eval()
    return best(model(timm.data.create_transform(**timm.data.resolve_model_data_config(model))(PHOTO)[None]))


def dinov2(source):
    return {"embedding": rounded(load(tf.AutoModel, source)(**pixels(source)).pooler_output)}


def siglip(source):
    model = load(tf.AutoModel, source)
    words = load(tf.AutoTokenizer, source)(TEXTS[:1], padding="max_length", return_tensors="pt")
    output = model(input_ids=words.input_ids, **pixels(source))
    return {"embedding": rounded(output.image_embeds), "logit": rounded(output.logits_per_image)[0],
            "text": of_texts({"input_ids": words.input_ids}, "embedding", output.text_embeds)}


def detr(source):
    # A fraction of its usual size keeps the test quick.
    output = load(tf.AutoModelForObjectDetection, source)(**pixels(source, size={"height": 270, "width": 410}))
    scores, classes = output.logits[0].softmax(-1)[:, :-1].max(-1)
    found = (scores > 0.5).nonzero().flatten().tolist()
    return {"size": [410, 270], "objects": [{"query": i, "class": classes[i].item(), "box": rounded(output.pred_boxes[0, i])} for i in found]}


def sentences(source):
    model = sentence_transformers.SentenceTransformer(source[0], revision=source[1])
    return {**of_texts(tokens(source, TEXTS), "embedding", model.encode(TEXTS, convert_to_tensor=True)), "maxLength": model.max_seq_length}


def classifier(source, *texts):
    inputs = tokens(source, *(texts or [TEXTS]))
    return {**of_texts(inputs, "logits", load(tf.AutoModelForSequenceClassification, source)(**inputs).logits), "maxLength": 512}


def encoder(source):
    inputs = tokens(source, TEXTS)
    mask = inputs.attention_mask[..., None]
    mean = (load(tf.AutoModel, source)(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)
    return {**of_texts(inputs, "embedding", mean), "maxLength": 512}


CHECKPOINTS = {
    "vit": (vit, "google/vit-base-patch16-224", "3f49326eb077187dfe1c2a2bb15fbd74e6ab91e3"),
    "mobilenet": (mobilenet, "timm/mobilenetv3_small_100.lamb_in1k", "76b303ec28c466e9df37f4745dfb7aef20ab87ae"),
    "dinov2": (dinov2, "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"),
    "siglip": (siglip, "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"),
    "detr": (detr, "facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b"),
    "bert": (sentences, "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"),
    "crossEncoder": (lambda source: classifier(source, ["Who is in the picture?"] * 2, TEXTS),
                     "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a"),
    "distilbert": (classifier, "distilbert/distilbert-base-uncased-finetuned-sst-2-english", "714eb0fa89d2f80546fda750413ed43d93601a13"),
    "mpnet": (sentences, "sentence-transformers/all-mpnet-base-v2", "e8c3b32edf5434bc2275fc9bab85f82640a19130"),
    "roberta": (encoder, "FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b"),
}

with torch.no_grad():
    record = {"versions": {module.__name__: module.__version__ for module in (torch, tf, sentence_transformers, timm)}}
    for name, (run, *source) in CHECKPOINTS.items():
        record[name] = {"source": "hf:" + "@".join(source), **run(source)}
lines = ",\n".join(f"{json.dumps(name)}: {json.dumps(each)}" for name, each in record.items())
(HERE / "recorded" / "published.json").write_text(f"{{\n{lines}\n}}\n")
