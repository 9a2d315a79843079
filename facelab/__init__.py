"""facelab: face detection, landmarks, morphs, mean faces and PCA."""

from facelab.core.errors import CheckpointError, FacelabError, InputError, NoFaceError, OutputError
from facelab.core.face import Face
from facelab.core.notices import Notice
from facelab.core.portrait import Portrait
from facelab.core.template import Template
from facelab.core.version import __version__
from facelab.io.images import read_image, write_image
from facelab.io.points import read_points, write_points
from facelab.io.video import write_frames, write_video
from facelab.models.detection import detect
from facelab.models.keypoints import landmarks, nose
from facelab.models.keypoints.competition import predict_list
from facelab.models.segmentation.masks import Segmentation
from facelab.models.tracking import Tracker, track
from facelab.ops.alignment import align
from facelab.ops.averaging import average
from facelab.ops.batches import batch
from facelab.ops.colours import equalise, grey
from facelab.ops.figures import figure
from facelab.ops.frames import Frames
from facelab.ops.masking import mask
from facelab.ops.mirroring import mirror, symmetrise
from facelab.ops.morphing.export import contact_strip
from facelab.ops.morphing.sequence import Morph, midway, morph
from facelab.ops.segmenting import segment
from facelab.ops.timelapse import timelapse
from facelab.ops.triangulation import mesh
from facelab.population import Population, caricature, transform
from facelab.population.measures import measure
from facelab.viz.drawing import draw_faces

__all__ = [
    "CheckpointError",
    "Face",
    "FacelabError",
    "Frames",
    "InputError",
    "Morph",
    "NoFaceError",
    "Notice",
    "OutputError",
    "Population",
    "Portrait",
    "Segmentation",
    "Template",
    "Tracker",
    "__version__",
    "align",
    "average",
    "batch",
    "caricature",
    "contact_strip",
    "detect",
    "draw_faces",
    "equalise",
    "figure",
    "grey",
    "landmarks",
    "mask",
    "measure",
    "mesh",
    "midway",
    "mirror",
    "morph",
    "nose",
    "predict_list",
    "read_image",
    "read_points",
    "segment",
    "symmetrise",
    "timelapse",
    "track",
    "transform",
    "write_frames",
    "write_image",
    "write_points",
    "write_video",
]
