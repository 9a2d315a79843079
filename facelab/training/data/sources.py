"""Where each data set comes from, and how to tell that a folder holds it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from facelab.core.errors import InputError
from facelab.training.data import aflw, datasets, labelled_faces, masked_people
from facelab.training.data.datasets import Scene, images_in
from facelab.training.data.downloads import Download
from facelab.training.data.labelled_faces import LabelledFace, london_folder

Parts = Mapping[str, list[Path] | list[Scene] | list[LabelledFace]]


@dataclass(frozen=True)
class Source:
    credit: str
    page: str
    size: str
    parts: Callable[[Path], Parts]  # It reads the labels as training does.
    downloads: tuple[Download, ...] = ()
    by_hand: str = ""  # What to do for the files that have no direct link.


def _wider(root: Path) -> Parts:
    return {f"{split} scenes": datasets.wider(root, split) for split in ("train", "test")}


def _sliding_window(root: Path) -> Parts:
    return {
        "faces": images_in(root, "caltech_faces/Caltech_CropFaces"),
        "scenes without faces": datasets.faceless_scenes(root),
        "test scenes": datasets.cmu_mit(root),
    }


def _300w(root: Path) -> Parts:
    subsets = labelled_faces.SUBSETS_300W
    return {f"{subset} faces": labelled_faces.faces_300w(root, subset) for subset in subsets}


def _imm(root: Path) -> Parts:
    return {f"{s} faces": labelled_faces.faces_imm(root, s) for s in ("train", "test")}


def _london(root: Path) -> Parts:
    labelled_faces.london_genders(root)
    return {
        "neutral faces": labelled_faces.own_faces(london_folder(root, "neutral"), 189),
        "smiling faces": images_in(london_folder(root, "smiling"), "."),
    }


def _3dsk(root: Path) -> Parts:
    return {"faces": labelled_faces.own_faces(root, 189)}


def _celebamask(root: Path) -> Parts:
    return {f"{s} heads": masked_people.celebamask_photos(root, s) for s in ("train", "test")}


def _aflw(root: Path) -> Parts:
    return {f"{s} poses": [face.path for face in aflw.poses(root, s)] for s in ("train", "test")}


def _pets(root: Path) -> Parts:
    return {"photos": datasets.pet_photos(root)}


_WIDER = "https://huggingface.co/datasets/CUHK-CSE/wider_face"
_FIGSHARE = "https://ndownloader.figshare.com/files"
_3DDFA = "http://www.cbsr.ia.ac.cn/users/xiangyuzhu/projects/3DDFA"
_300W = "ibug_300W_large_face_landmark_dataset"
_PETS = "https://download.microsoft.com/download/3/E/1/3E1C3F21-ECDB-4869-8368-6DEBA77B919F"

SOURCES = {
    "wider": Source(
        datasets.WIDER_CREDIT,
        _WIDER,
        "1.8 GB",
        _wider,
        tuple(
            Download(f"{_WIDER}/resolve/main/data/{name}", name, f"md5:{digest}")
            for name, digest in (
                ("WIDER_train.zip", "3fedf70df600953d25982bcd13d91ba2"),
                ("WIDER_val.zip", "dfa7d7e790efa35df3788964cf0bbaea"),
                ("wider_face_split.zip", "0e3767bcf0e326556d407bf5bff5d27c"),
            )
        ),
    ),
    "sliding_window": Source(
        f"{datasets.CALTECH_CREDIT}. {datasets.FACELESS_CREDIT}",
        "https://cs.brown.edu/courses/csci1430/proj4/",
        "7,117 pictures",
        _sliding_window,
        by_hand="Take the project's data from the course's page. Put its folders caltech_faces, "
        "train_non_face_scenes and test_scenes here.",
    ),
    "300w": Source(
        labelled_faces.CREDIT_300W,
        "https://ibug.doc.ic.ac.uk/resources/facial-point-annotations/",
        "3,837 faces",
        _300w,
        (Download(f"http://dlib.net/files/data/{_300W}.tar.gz", f"{_300W}.tar.gz", inner=_300W),),
    ),
    "imm": Source(
        labelled_faces.IMM_CREDIT,
        "http://www.imm.dtu.dk/~aam/datasets/datasets.html",
        "240 photos",
        _imm,
        (Download("http://www.imm.dtu.dk/~aam/datasets/imm_face_db.tar.gz", "imm_face_db.tar.gz"),),
    ),
    "london": Source(
        labelled_faces.LONDON_CREDIT,
        "https://doi.org/10.6084/m9.figshare.5047666.v5",
        "204 photos, 34 MB for the neutral ones",
        _london,
        (
            Download(
                f"{_FIGSHARE}/8541961", "neutral_front.zip", "md5:236c1c94defbb34a79074b195841cfd6"
            ),
            Download(f"{_FIGSHARE}/8541964", "smiling_front.zip"),
            Download(f"{_FIGSHARE}/27397184", "london_faces_info.csv"),
        ),
    ),
    "3dsk": Source(
        labelled_faces.CREDIT_3DSK,
        "https://doi.org/10.17605/OSF.IO/A3947",
        "100 photos",
        _3dsk,
        by_hand="Put the photos here, each with its .tem file.",
    ),
    "celebamask": Source(
        masked_people.CELEBAMASK_CREDIT,
        "https://github.com/switchablenorms/CelebAMask-HQ",
        "30,000 photos",
        _celebamask,
        by_hand="Accept the terms on that page. Put the folders CelebA-HQ-img and "
        "CelebAMask-HQ-mask-anno here.",
    ),
    "aflw": Source(
        aflw.CREDIT,
        f"{_3DDFA}/main.htm",
        "87 MB",
        _aflw,
        (
            Download(
                f"{_3DDFA}/Database/AFLW2000-3D.zip",
                "AFLW2000-3D.zip",
                "sha256:252bc35274d65ff27b6e573aa96c2f4c116ad88452cc984fb882258c0ed6e2d8",
            ),
        ),
        "The download has the poses. Training with --aflw needs more: the folder "
        "merl_rav_labels from https://github.com/abhi1kumar/MERL-RAV_dataset, and the folder "
        "flickr, which TU Graz gives out on request.",
    ),
    "pets": Source(
        datasets.PETS_CREDIT,
        "https://www.microsoft.com/en-us/download/details.aspx?id=54765",
        "25,000 photos",
        _pets,
        (Download(f"{_PETS}/kagglecatsanddogs_5340.zip", "kagglecatsanddogs_5340.zip"),),
    ),
}


def describe(name: str) -> str:
    source = SOURCES[name]
    lines = [f"{source.credit}.", f"From {source.page}", f"Size: {source.size}"]
    lines += [f"Direct: {download.url}" for download in source.downloads]
    lines += [f"By hand: {source.by_hand}"] * bool(source.by_hand)
    return "\n  ".join([name, *lines])


def check(name: str, root: Path) -> str:
    """What the folder holds, or an InputError that names what is wrong with it."""
    parts = SOURCES[name].parts(root)
    paths = [
        item if isinstance(item, Path) else item.path for own in parts.values() for item in own
    ]
    if missing := [path for path in paths if not path.is_file()]:
        raise InputError(f"{missing[0]}: it is missing, as are {len(missing) - 1:,} more photos")
    if empty := [part for part, items in parts.items() if not items]:
        raise InputError(f"{root}: there are no {empty[0]}")
    return ", ".join(f"{len(items):,} {part}" for part, items in parts.items())
