"""Records what transformers, sentence-transformers and timm give for tiny checkpoints, for tiny.test.ts.

Each model is saved by its own library, given weights that tiny.ts makes again, and loaded back. So the names of the
weights and the configs are the library's, and no weights are stored.

Needs torch, transformers, sentence-transformers and timm.
Run: python test/oracles/architectures/record-tiny.py
"""
import json
import tempfile
from pathlib import Path

import sentence_transformers
import timm
import torch
import transformers as tf
from safetensors.torch import load_file, save_file
from sentence_transformers.sentence_transformer import modules

VOCABULARY = 40
TINY = dict(hidden_size=16, num_hidden_layers=2, num_attention_heads=2, intermediate_size=24)
TEXT = dict(TINY, vocab_size=VOCABULARY, max_position_embeddings=20)
IMAGE = dict(TINY, image_size=24, patch_size=8)
DISTILLED = dict(dim=16, n_layers=2, n_heads=4, hidden_dim=24, vocab_size=VOCABULARY, max_position_embeddings=20)
DETR = dict(d_model=16, encoder_layers=1, decoder_layers=2, encoder_attention_heads=2, decoder_attention_heads=4,
            encoder_ffn_dim=24, decoder_ffn_dim=24, num_queries=5, num_labels=3)


def noise(name, shape):
    """From -1 to 1. Keep this and `weight` in step with tiny.ts."""
    index = torch.arange(torch.Size(shape).numel(), dtype=torch.int64) % 65521 + sum(name.encode()) * 131
    return ((index * index * 31 + index * 17) % 65521 / 32760 - 1).reshape(shape)


def weight(name, shape):
    values = noise(name, shape)
    if len(shape) > 1:
        return values * (5 / (values[0].numel() if len(shape) != 3 else shape[2])) ** 0.5
    return 1 + values / 4 if name.endswith(("running_var", "weight", "lambda1")) else values / 4


def pixels(height, width):
    return noise("pixels", [2, 3, height, width]) * 2 + torch.tensor([0.0, 1.0]).reshape(2, 1, 1, 1)


def tokens(length, pad, types):
    """The second text is three tokens shorter."""
    ids = (torch.arange(2 * length) * 7 % (VOCABULARY - 4) + 4).reshape(2, length)
    mask = torch.ones_like(ids)
    ids[1, -3:], mask[1, -3:] = pad, 0
    segments = {"token_type_ids": (torch.arange(length) >= 4).long().expand(2, -1)} if types else {}
    return {"input_ids": ids, "attention_mask": mask, **segments}


def refill(folder):
    """Gives every file of the folder: a config's content, or a checkpoint's shapes."""
    files = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        if name.endswith(".safetensors"):
            shapes = {key: list(value.shape) for key, value in load_file(path).items() if value.is_floating_point()}
            save_file({key: weight(key, shape) for key, shape in shapes.items()}, path, {"format": "pt"})
            files[name] = compact(shapes)
        elif name.endswith(".json") and "tokenizer" not in name:
            files[name] = json.loads(path.read_text())
    return files


def compact(shapes):
    """A word for each layer: its name, its weight's shape, and "b" for a bias or "n" for a batch norm's vectors."""
    words = []
    for key, shape in shapes.items():
        layer, _, part = key.rpartition(".")
        size = "x".join(map(str, shape))
        if part == "weight":
            words.append(f"{layer}:{size}:{'n' if f'{layer}.running_var' in shapes else 'b' if f'{layer}.bias' in shapes else ''}")
        elif f"{layer}.weight" not in shapes or part not in ("bias", "running_mean", "running_var"):
            words.append(f"{key}:{size}")
    return " ".join(words)


def record(name, save, run, **more):
    with tempfile.TemporaryDirectory() as folder:
        save(folder)
        files = refill(Path(folder))
        outputs = run(folder)
    for value in outputs.values():
        assert (value[0] - value[1]).abs().max() > 0.005 * max(1, value.abs().max()), f"{name} ignores its input"
    # A wide embedding is cut short, to keep the record small.
    lists = {key: [[float(f"{x:.6g}") for x in item.flatten()[:64].tolist()] for item in value] for key, value in outputs.items()}
    return {"name": name, **more, "files": files, "outputs": lists}


def of_images(name, model, size, read, processor=None, **more):
    def save(folder):
        model.save_pretrained(folder)
        if processor:
            processor.save_pretrained(folder)

    return record(name, save, lambda folder: read(type(model).from_pretrained(folder), pixels(*size)), size=size, **more)


def of_texts(name, model, read, length=9, **more):
    pad = model.config.get_text_config().pad_token_id
    inputs = tokens(length, pad, model.config.model_type == "bert")
    return record(name, model.save_pretrained, lambda folder: read(type(model).from_pretrained(folder), inputs), length=length, pad=pad, **more)


def of_sentences(name, model, layers, length=9, **settings):
    def save(folder):
        with tempfile.TemporaryDirectory() as encoder:
            model.save_pretrained(encoder)
            tf.BertTokenizer().save_pretrained(encoder)
            sentence_transformers.SentenceTransformer(modules=[modules.Transformer(encoder), *layers], **settings).save(folder, create_model_card=False)

    def run(folder):
        loaded = sentence_transformers.SentenceTransformer(folder).eval()
        inputs = tokens(length, model.config.pad_token_id, model.config.model_type == "bert")
        return {"embedding": loaded(inputs)["sentence_embedding"][:, : loaded.truncate_dim]}

    return record(name, save, run, length=length, pad=model.config.pad_token_id)


def of_timm(name, size=(64, 48), embed=None):
    def run(folder):
        model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
        if embed:
            model.reset_classifier(0)
        return {"embedding" if embed else "logits": model(pixels(*size))}

    model = timm.create_model(name, num_classes=5, pretrained_cfg_overlay={"input_size": (3, *size)})
    return record(name, lambda folder: timm.models._hub.save_for_hf(model, folder, safe_serialization=True), run, size=size, embed=embed)


def image_models():
    logits = lambda model, x: {"logits": model(x).logits}
    pooled = lambda model, x: {"embedding": model(x).pooler_output}
    boxes = lambda model, x: {key: model(x)[key] for key in ("logits", "pred_boxes")}
    crop = lambda side: tf.BitImageProcessorPil(size={"shortest_edge": side + 8}, crop_size={"height": side, "width": side})
    dino = dict(IMAGE, image_size=40, mlp_ratio=2, num_labels=3)
    siglip = tf.SiglipConfig(vision_config=dict(IMAGE, image_size=28), text_config=dict(TEXT, bos_token_id=1, eos_token_id=1), num_labels=3)
    resnet = tf.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1], out_features=["stage2"])
    return [
        of_images("ViT", tf.ViTForImageClassification(tf.ViTConfig(**IMAGE, num_labels=3)), (24, 24), logits),
        of_images("ViT's classifier as an embedder", tf.ViTForImageClassification(tf.ViTConfig(**IMAGE)), (24, 24),
                  lambda model, x: {"embedding": model.vit(x).last_hidden_state[:, 0]}, embed="image"),
        of_images("ViT with no head and no biases, of oblong images",
                  tf.ViTModel(tf.ViTConfig(**dict(IMAGE, image_size=[16, 32]), qkv_bias=False, hidden_act="quick_gelu", layer_norm_eps=0.1)),
                  (16, 32), lambda model, x: {"embedding": model(x).last_hidden_state[:, 0]}),
        of_images("DINOv2 on fewer patches", tf.Dinov2Model(tf.Dinov2Config(**dino)), (24, 24), pooled, crop(24)),
        of_images("DINOv2's classifier with SwiGLU, on more patches",
                  tf.Dinov2ForImageClassification(tf.Dinov2Config(**dino, use_swiglu_ffn=True)), (56, 56), logits, crop(56)),
        of_images("DINOv2's classifier with registers",
                  tf.Dinov2WithRegistersForImageClassification(tf.Dinov2WithRegistersConfig(**dino, num_register_tokens=2)), (24, 24), logits, crop(24)),
        of_images("SigLIP's image tower", tf.SiglipModel(siglip), (28, 28), lambda model, x: pooled(model.vision_model, x), embed="image"),
        of_images("SigLIP's image tower alone", tf.SiglipVisionModel(siglip.vision_config), (28, 28), pooled),
        of_images("SigLIP's classifier", tf.SiglipForImageClassification(siglip), (28, 28), logits),
        of_texts("SigLIP's text tower", tf.SiglipModel(siglip), lambda model, x: pooled(model.text_model, x["input_ids"]), embed="text"),
        of_images("DETR on transformers' ResNet", tf.DetrForObjectDetection(tf.DetrConfig(**DETR, backbone_config=resnet, activation_function="gelu")), (40, 56), boxes),
        of_images("DETR on timm's ResNet, dilated", tf.DetrForObjectDetection(tf.DetrConfig(**DETR, backbone="resnet18", dilation=True)), (64, 48), boxes),
        of_images("ResNet with no head", tf.ResNetModel(resnet), (40, 56), lambda model, x: {"embedding": model(x).pooler_output}),
        of_timm("mobilenetv3_small_050"),
        of_timm("mobilenetv3_large_075", embed="image"),
        of_timm("mobilenetv3_rw"),
        of_timm("tf_mobilenetv3_small_minimal_100", (66, 47)),
    ]


def text_models():
    logits = lambda model, x: {"logits": model(**x).logits}
    hidden = lambda model, x: {"last_hidden_state": model.base_model(**x).last_hidden_state}

    def mean(model, x):
        mask = x["attention_mask"][..., None]
        return {"embedding": (model.base_model(**x).last_hidden_state * mask).sum(1) / mask.sum(1)}

    bert, roberta = tf.BertConfig(**TEXT), dict(TEXT, type_vocab_size=1, layer_norm_eps=1e-5)
    return [
        of_texts("BERT", tf.BertModel(bert), hidden),
        of_texts("BERT for pretraining, as an embedder", tf.BertForPreTraining(tf.BertConfig(**TEXT, hidden_act="gelu_new")), mean, embed="text"),
        of_texts("BERT as a cross-encoder", tf.BertForSequenceClassification(tf.BertConfig(**TEXT, num_labels=1, hidden_act="relu")), logits),
        of_texts("DistilBERT's classifier", tf.DistilBertForSequenceClassification(tf.DistilBertConfig(**DISTILLED)), logits),
        of_texts("DistilBERT for masked words", tf.DistilBertForMaskedLM(tf.DistilBertConfig(**DISTILLED, activation="relu")), hidden),
        of_texts("RoBERTa's classifier", tf.RobertaForSequenceClassification(tf.RobertaConfig(**roberta, num_labels=3)), logits),
        of_texts("XLM-RoBERTa for masked words", tf.XLMRobertaForMaskedLM(tf.XLMRobertaConfig(**roberta, pad_token_id=2)), mean, embed="text"),
        of_texts("MPNet's classifier", tf.MPNetForSequenceClassification(tf.MPNetConfig(**TEXT, num_labels=3)), logits),
        of_sentences("MPNet's sentences, past its farthest bucket", tf.MPNetModel(tf.MPNetConfig(**dict(TEXT, max_position_embeddings=150))),
                     [modules.Pooling(16, "max"), modules.Normalize()], length=140),
        of_sentences("sentences by the first token, with dense layers", tf.BertModel(bert),
                     [modules.Pooling(16, "cls"), modules.Dense(16, 12), modules.Dense(12, 8, False, torch.nn.Identity()), modules.Normalize()]),
        of_sentences("sentences by four poolings, normalised and cut", tf.DistilBertModel(tf.DistilBertConfig(**DISTILLED)),
                     [modules.Pooling(16, ["mean_sqrt_len_tokens", "cls", "max", "mean"]), modules.LayerNorm(64)], truncate_dim=60),
    ]


with torch.no_grad():
    versions = {module.__name__: module.__version__ for module in (torch, tf, sentence_transformers, timm)}
    variants = image_models() + text_models()
lines = ",\n".join(json.dumps(each) for each in variants)
(Path(__file__).parent / "recorded" / "tiny.json").write_text(f'{{"versions": {json.dumps(versions)}, "variants": [\n{lines}\n]}}\n')
