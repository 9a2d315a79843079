"""The example photos, which come with scikit-image and matplotlib."""

from importlib.util import find_spec
from pathlib import Path


def _packaged(package: str, file: str) -> str:
    spec = find_spec(package)  # Locates the package without the time of importing it.
    assert spec is not None and spec.origin is not None
    return str(Path(spec.origin).parent / file)


ASTRONAUT = _packaged("skimage", "data/astronaut.png")
CAMERAMAN = _packaged("skimage", "data/camera.png")
HOPPER = _packaged("matplotlib", "mpl-data/sample_data/grace_hopper.jpg")
