"""Fitting the linear SVM and the network to HOG features. Labels are +1 for a face, else -1."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
import torch
from scipy import optimize
from torch import nn
from torch.nn import functional

from facelab.core.arrays import Floats, Image
from facelab.core.parallel import in_order
from facelab.models.detection import hog

HIDDEN_UNITS = (100, 10)
SVM_PENALTY = 0.05
BATCH = 256
WINDOWS_AT_ONCE = 100


def features_of(windows: Image, cell: int) -> Floats:
    result = np.empty((len(windows), (hog.WINDOW // cell) ** 2 * hog.CHANNELS), np.float32)

    def fill(start: int) -> None:
        part = slice(start, start + WINDOWS_AT_ONCE)
        result[part] = hog.window_features(windows[part], cell)

    list(in_order(fill, range(0, len(windows), WINDOWS_AT_ONCE)))
    return result


def squared_hinge(outputs: Floats, labels: Floats) -> float:
    return float(np.mean(np.maximum(1 - labels * outputs, 0) ** 2))


def log_loss(outputs: Floats, labels: Floats) -> float:
    return float(np.logaddexp(0, -labels * outputs).mean())


def fit_svm(features: Floats, labels: Floats) -> tuple[Floats, float]:
    """Weights and bias, by L-BFGS on the squared hinge.

    liblinear solves the same problem, but first copies the features at four times their size.
    """
    mean = features.mean(axis=0)  # Centred features keep the bias apart from the weights.

    def objective(values: Floats) -> tuple[float, Floats]:
        weights, bias = values[:-1].astype(np.float32), values[-1]
        outputs = features @ weights + (bias - mean @ weights)
        pull = (-2 * labels * np.maximum(1 - labels * outputs, 0) / len(labels)).astype(np.float32)
        loss = squared_hinge(outputs, labels) + SVM_PENALTY * float(weights @ weights)
        gradient = pull @ features - pull.sum() * mean + 2 * SVM_PENALTY * weights
        return loss, np.r_[gradient, pull.sum()].astype(np.float64)

    start = np.zeros(features.shape[1] + 1)
    best = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", tol=1e-6).x
    return best[:-1].astype(np.float32), float(best[-1] - mean @ best[:-1])


def new_network(inputs: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for before, after in pairwise([inputs, *HIDDEN_UNITS, 1]):
        layers += [nn.Linear(before, after), nn.ReLU()]
    return nn.Sequential(*layers[:-1])


def fit_network(
    network: nn.Sequential, epoch: Callable[[], tuple[Floats, Floats]], epochs: int
) -> tuple[tuple[Floats, ...], float]:
    """Train further, on features and labels that `epoch` draws afresh.

    Returns the layers as `SlidingWindow` takes them, and the last epoch's loss.
    """
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    centre = 0.2  # About the features' mean. Off centre, one step can silence every unit.
    for number in range(epochs):
        features, labels = map(torch.from_numpy, epoch())
        batches = torch.randperm(len(labels)).split(BATCH)
        losses = []
        for step, batch in enumerate(batches):
            optimizer.param_groups[0]["lr"] = 1.5e-3 * (1 - (number + step / len(batches)) / epochs)
            outputs = network(features[batch] - centre)[:, 0]
            loss = functional.softplus(-labels[batch] * outputs).mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            losses.append(loss.item())
    linear = [layer for layer in network if isinstance(layer, nn.Linear)]
    layers = [torch.vstack([layer.weight.T, layer.bias]).detach().numpy() for layer in linear]
    layers[0][-1] -= centre * layers[0][:-1].sum(axis=0)
    return tuple(layers), float(np.mean(losses))


def fit_calibration(outputs: Floats, is_face: Floats) -> Floats:
    """The slope and offset that make a detection's output the logit of its being a face.

    As in Platt (1999), the targets stop short of 0 and 1, so a clean split has a finite slope.
    """
    faces, others = is_face.sum(), (~is_face).sum()
    targets = np.where(is_face, (faces + 1) / (faces + 2), 1 / (others + 2))

    def loss(values: Floats) -> float:
        logits = values[0] * outputs + values[1]
        return float(np.sum(np.logaddexp(0, logits) - targets * logits))

    return optimize.minimize(loss, (1, 0), bounds=[(0.2, 20), (None, None)]).x
