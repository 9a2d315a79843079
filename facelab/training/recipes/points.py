"""What the keypoint recipes share."""

from numpy.random import Generator

from facelab.core.arrays import Floats, Image
from facelab.core.geometry import crop
from facelab.models.checkpoint import Network
from facelab.models.keypoints.model import PointModel
from facelab.training.data import augment
from facelab.training.data.point_data import CutOut, PointData
from facelab.training.data.progress import prepared
from facelab.training.evaluation import figures
from facelab.training.recipe import Evaluation, Recipe, Sample


class PointRecipe(Recipe):
    def __init__(self, name: str, data: PointData) -> None:
        self.name, self.data, self.framing = name, data, data.framing
        self.data_credit, self.terms = list(data.credit), data.terms
        self.record_entries = {"framing": data.framing.to_record()}
        self.training = prepared("Cutting out faces", data.cut_out, data.training)
        self.validation = [data.cut_out(face) for face in data.validation]
        self.files = [face.path for face in data.training]

    def distortion(self, rng: Generator, stretch: float, shear: float) -> Floats:
        return augment.random_distortion(rng, stretch, shear, self.data.mirrored is not None)

    def view(self, face: CutOut, distortion: Floats, jitter: Floats) -> tuple[Image, Floats]:
        """Distort a face, frame it as in use, then move the frame by `jitter`."""
        points = augment.move_points(distortion, face.points, self.data.mirrored)
        box = augment.move_boxes(distortion, face.box)
        matrix = jitter @ self.framing.around(box, points) @ distortion
        moved = augment.move_points(matrix, face.points, self.data.mirrored)
        return crop(face.image, matrix, self.framing.size), moved.astype("float32")

    def other_picture(self, rng: Generator) -> Image:
        return self.training[int(rng.integers(len(self.training)))].image

    def draw(self, sample: Sample) -> Image:
        return figures.with_points(sample[0], sample[1])

    def model(self, network: Network) -> PointModel:
        return PointModel(network, self.framing)

    def validate(self, network: Network) -> dict[str, float]:
        return self.data.validate(self.model(network))

    def test(self, network: Network) -> Evaluation:
        return self.data.test(self.model(network))
