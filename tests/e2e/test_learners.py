"""vsel's learners beside scikit-learn's and NumPy's."""

import numpy as np
import pytest

from tools import learners


@pytest.fixture(scope="module")
def data():
    """Three classes of two clouds each, which overlap a little."""
    random = np.random.default_rng(0)
    clouds = random.integers(0, 6, 4000)
    values = (random.normal(0, 1.7, (6, 8))[clouds] + random.normal(size=(4000, 8))) * 10
    values, labels = values.astype(np.float32), clouds % 3
    return learners.Data(values[:1500], labels[:1500], values[1500:], labels[1500:])


@pytest.mark.parametrize("method", learners.peers(1))
def test_a_learner_is_as_accurate_as_its_peer(folder, data, method):
    ours, theirs = learners.compare(method, data, folder, 1)
    assert theirs.quality > 0.7
    assert ours.quality == pytest.approx(theirs.quality, abs=0.02)


def standardised(data):
    values = data.values.astype(float)
    return [(each - values.mean(0)) / values.std(0) for each in (values, data.test_values)]


@pytest.mark.parametrize("activation", learners.ACTIVATIONS)
def test_broad_learning_solves_the_ridge_regression(folder, data, activation):
    scores, _ = learners.train_ours(f"cao-bl:activation={activation}", data, folder, 2)
    layers = []
    for number in range(2):
        biases = np.fromfile(folder / f"biases{number}", np.float32).astype(float)
        weights = np.fromfile(folder / f"weights{number}", np.float32).astype(float)
        layers += [weights.reshape(len(biases), -1), biases]
    values, test_values = standardised(data)
    peer = learners.BroadLearning(activation, layers)
    peer.fit(values, data.labels)
    assert np.abs(scores - peer.scores(test_values)).max() < 0.005


def test_the_support_vector_machines_are_libsvms(folder, data):
    scores, _ = learners.train_ours("cao-svm", data, folder, 2)
    peer = learners.peers(1)["cao-svm"].fit(data.values, data.labels)
    assert np.abs(scores - peer.decision_function(data.test_values)).max() < 0.005
