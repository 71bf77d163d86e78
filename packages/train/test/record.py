"""Records PyTorch's gradients and AdamW steps for steps.test.ts: python record.py > recorded.json"""

import json

import torch

ROWS, INPUTS, HIDDEN, CLASSES, BATCH = 21, 3, [6, 3], 3, 11
ADAM = {"lr": 0.02, "betas": (0.8, 0.95), "eps": 1e-3, "weight_decay": 0.1}
CLASS_WEIGHTS = torch.tensor([0.5, 1.0, 1.5], dtype=torch.float64)


def rounded(values):
    return [float(f"{value:.6g}") for value in values.flatten().tolist()]


def flat(layers, of):
    """Each output's weights, then its bias."""
    return torch.cat([torch.cat([of(layer.weight), of(layer.bias)[:, None]], 1).flatten() for layer in layers])


def record(activation, task):
    features = torch.randn(ROWS, INPUTS).round(decimals=2)
    is_classes = task == "classification"
    targets = torch.arange(ROWS) % CLASSES if is_classes else torch.randn(ROWS).round(decimals=2)
    sizes = [INPUTS, *HIDDEN, CLASSES if is_classes else 1]
    layers = torch.nn.ModuleList(torch.nn.Linear(a, b) for a, b in zip(sizes, sizes[1:]))
    for parameter in layers.parameters():
        parameter.data = torch.randn_like(parameter).round(decimals=2)
    case = {"activation": activation, "task": task, "features": rounded(features), "targets": rounded(targets)}
    case["weights"] = rounded(flat(layers, lambda each: each))
    adam = torch.optim.AdamW(layers.parameters(), **ADAM)
    for values, wanted in zip(features.split(BATCH), targets.split(BATCH)):
        for layer in layers[:-1]:
            values = getattr(torch, activation)(layer(values))
        scores = layers[-1](values)
        if is_classes:
            losses = torch.nn.functional.cross_entropy(scores, wanted, CLASS_WEIGHTS, reduction="none")
        else:
            losses = (scores[:, 0] - wanted) ** 2
        adam.zero_grad()
        losses.mean().backward()
        case.setdefault("loss", rounded(losses.sum())[0])
        case.setdefault("gradients", rounded(flat(layers, lambda each: each.grad)))
        adam.step()
    return {**case, "after": rounded(flat(layers, lambda each: each))}


torch.manual_seed(0)
torch.set_default_dtype(torch.float64)
cases = [record(activation, task) for activation in ["relu", "tanh", "sigmoid"] for task in ["classification", "regression"]]
print(json.dumps(cases))
