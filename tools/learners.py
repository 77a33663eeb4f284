"""Each of vsel's learners beside an independent one with the same settings."""

import subprocess
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import AdaBoostRegressor, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from tools.daemon import PROGRAMS

Array = NDArray[Any]

EPOCHS = 40
ACTIVATIONS: dict[str, Callable[[Array], Array]] = {
    "relu": lambda values: np.maximum(values, 0),
    "sigmoid": lambda values: np.asarray(0.5 + 0.5 * np.tanh(values / 2)),
    "tanh": np.tanh,
}


@dataclass
class Data:
    """Labels count from 0, and each occurs in training."""

    values: Array
    labels: Array
    test_values: Array
    test_labels: Array


@dataclass
class Outcome:
    quality: float
    training_s: float


class BroadLearning:
    """Its random layers, as weights and biases, are drawn unless they are given."""

    def __init__(self, activation: str, layers: list[Array] | None = None) -> None:
        self.activation = ACTIVATIONS[activation]
        self.layers = layers or []

    def nodes(self, values: Array) -> Array:
        features = values @ self.layers[0].T + self.layers[1]
        return np.hstack([features, self.activation(features @ self.layers[2].T + self.layers[3])])

    def fit(self, values: Array, labels: Array) -> None:
        shapes = [(100, values.shape[1]), (100,), (500, 100), (500,)]
        random = np.random.default_rng(0)
        self.layers = self.layers or [random.uniform(-1, 1, shape) for shape in shapes]
        nodes = self.nodes(values)
        gram = nodes.T @ nodes + np.eye(nodes.shape[1])
        self.beta = np.linalg.solve(gram, nodes.T @ np.eye(labels.max() + 1)[labels])

    def scores(self, values: Array) -> Array:
        return np.asarray(self.nodes(values) @ self.beta)

    def predict(self, values: Array) -> Array:
        return np.asarray(self.scores(values).argmax(axis=1))


def network(activation: str, sizes: tuple[int, ...], rate: float, l2: float, batch: int) -> Any:
    return MLPClassifier(
        sizes,
        activation.replace("sigmoid", "logistic"),
        alpha=l2,
        batch_size=batch,
        learning_rate_init=rate,
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        random_state=0,
    )


class Hybrid:
    def __init__(self) -> None:
        self.network = network("relu", (100, 500), 3e-4, 0, 128)
        self.broad = BroadLearning("relu")

    def hidden(self, values: Array) -> Array:
        for weights, biases in zip(self.network.coefs_[:-1], self.network.intercepts_):
            values = np.maximum(values @ weights + biases, 0)
        return values

    def fit(self, values: Array, labels: Array) -> None:
        self.network.fit(values, labels)
        self.broad.fit(self.hidden(values), labels)

    def predict(self, values: Array) -> Array:
        return self.broad.predict(self.hidden(values))


def peers(threads: int) -> dict[str, Any]:
    """By vsel's name for the same settings. Networks all run the same number of epochs."""
    fixed = f"epochs={EPOCHS},patience=0,validation=0"
    scaled = {
        "li-knn": KNeighborsClassifier(5, n_jobs=threads),
        "cao-svm": OneVsRestClassifier(SVC(), n_jobs=threads),
        f"li-mlp:{fixed}": network("relu", (100,), 1e-3, 1e-4, 200),
        f"cao-hybrid:{fixed}": Hybrid(),
    }
    for name in ACTIVATIONS:
        scaled[f"cao-mlp:activation={name},{fixed}"] = network(name, (100, 500), 3e-4, 0, 128)
        scaled[f"cao-bl:activation={name}"] = BroadLearning(name)
    return {
        "li-tree": DecisionTreeClassifier(random_state=0),
        "li-tree:balanced=yes,depth=12,leaf=5": DecisionTreeClassifier(
            max_depth=12, min_samples_leaf=5, class_weight="balanced", random_state=0
        ),
        "li-forest": RandomForestClassifier(n_jobs=threads, random_state=0),
        "machsmt": AdaBoostRegressor(random_state=0),
        **{name: make_pipeline(StandardScaler(), peer) for name, peer in scaled.items()},
    }


def is_regression(method: str) -> bool:
    """Its target is then whether the label is above 0, and its accuracy 1 - the mean error."""
    return method == "machsmt"


def train_ours(method: str, data: Data, folder: Path, threads: int) -> tuple[Array, float]:
    """Its scores on the test rows, and its time. Its layers' numbers stay in the folder."""
    classes = 0 if is_regression(method) else data.labels.max() + 1
    answers = data.labels.astype(np.uint32) if classes else (data.labels > 0).astype(np.float32)
    answers.tofile(folder / "answers")
    data.values.astype(np.float32).tofile(folder / "values")
    data.test_values.astype(np.float32).tofile(folder / "test")
    words = [PROGRAMS / "tests" / "learner", method, threads, data.values.shape[1], classes]
    printed = subprocess.check_output([str(word) for word in words], cwd=folder)
    scores = np.fromfile(folder / "scores0", np.float32).reshape(len(data.test_labels), -1)
    return scores, float(printed)


def compare(method: str, data: Data, folder: Path, threads: int) -> tuple[Outcome, Outcome]:
    """Ours and the peer's, with accuracy as the quality."""
    scores, ours_s = train_ours(method, data, folder, threads)
    regression = is_regression(method)
    peer = peers(threads)[method]
    with threadpool_limits(threads), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        started = time.perf_counter()
        peer.fit(data.values, (data.labels > 0) * 1.0 if regression else data.labels)
        theirs_s = time.perf_counter() - started
        theirs = peer.predict(data.test_values)
    ours = scores[:, 0] if regression else scores.argmax(axis=1)
    errors = [
        np.abs(each - (data.test_labels > 0)) if regression else each != data.test_labels
        for each in (ours, theirs)
    ]
    return Outcome(1 - errors[0].mean(), ours_s), Outcome(1 - errors[1].mean(), theirs_s)
