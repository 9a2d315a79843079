"""Principal components by the compact method (Turk and Pentland, 1991)."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from facelab.core.arrays import Floats

VALUES_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Pca:
    mean: Floats  # (D,)
    components: Floats  # (K, D), each of length 1
    deviations: Floats  # (K,): the members' standard deviation along each
    total_variance: float
    scores: Floats  # (members, K or fewer), in standard deviations

    @property
    def shares(self) -> Floats:
        """Each component's share of the variance."""
        return self.deviations**2 / self.total_variance

    def project(self, values: Floats) -> Floats:
        """A sample's scores, in standard deviations."""
        return (
            self.components @ (values.ravel() - self.mean).astype(self.mean.dtype) / self.deviations
        )

    def offset(self, scores: Floats) -> Floats:
        """The change from the mean that the first components' scores stand for."""
        count = len(np.trim_zeros(scores, "b"))
        weights = scores[:count] * self.deviations[:count]
        return weights.astype(self.components.dtype) @ self.components[:count]


def fit(data: Floats, most: int) -> Pca:
    """Up to `most` components of the rows of `data`, from the n×n Gram matrix.

    Pixels stay `uint8`, and only a block of them at a time is widened.
    """
    from scipy import linalg  # Slow to import.

    count, length = data.shape
    precision = np.float32 if data.dtype == np.uint8 else np.float64
    mean = data.mean(axis=0, dtype=precision)

    def blocks() -> Iterator[tuple[slice, Floats]]:
        width = max(1, VALUES_AT_ONCE // count)
        for start in range(0, length, width):
            columns = slice(start, start + width)
            yield columns, data[:, columns] - mean[columns]

    gram = np.zeros((count, count))
    for _, block in blocks():
        gram += block @ block.T
    values, vectors = linalg.eigh(gram, subset_by_index=(max(0, count - most), count - 1))
    # Centring takes one dimension away, and each repeated photo another.
    real = values[::-1] > max(10 * np.finfo(precision).eps * values[-1], 1e-9)
    values, vectors = values[::-1][real], vectors[:, ::-1][:, real]
    # A component's sign is arbitrary. This one is the same on every machine.
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), np.arange(len(values))])

    components = np.empty((len(values), length), precision)
    mixing = (vectors / np.sqrt(values)).T.astype(precision)
    for columns, block in blocks():
        components[:, columns] = mixing @ block
    freedom = max(count - 1, 1)
    total = float(np.trace(gram)) / freedom
    return Pca(mean, components, np.sqrt(values / freedom), total, vectors * np.sqrt(freedom))
