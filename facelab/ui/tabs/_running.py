"""Running any job on photos of the tray, with their chosen faces, points and groups."""

import csv
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from facelab.core.errors import FacelabError, InputError
from facelab.core.notices import Notice
from facelab.core.template import template_for
from facelab.io import archives, results
from facelab.io.images import WRITABLE_SUFFIXES
from facelab.io.inputs import Inputs
from facelab.io.points import point_file_of, read_entry
from facelab.jobs import landmarks
from facelab.jobs._job import Job
from facelab.jobs._pictures import OWN_POINTS
from facelab.jobs._sets import LABELS
from facelab.models.keypoints import HEAD
from facelab.ops.batches import attempts
from facelab.ops.finding import FACE, MODEL
from facelab.ui import hosted
from facelab.ui.workspace import point_files, points
from facelab.ui.workspace.points import Scheme
from facelab.ui.workspace.results import Made
from facelab.ui.workspace.tasks import Task
from facelab.ui.workspace.tray import Attachment, Photo


@dataclass(frozen=True)
class Order:
    """A job to run. Among its `values`, a photo or an attachment stands for its file."""

    job: Job
    photos: Sequence[Photo]
    values: Mapping[str, Any]
    scheme: Scheme | None  # Of the points to hand over. Without one, the job finds its own.
    pairs: Attachment | None = None

    def run(self, task: Task) -> hosted.Outcome:
        """Without point files, a job takes one face number for all, so it runs once for each."""
        by_face: dict[int | None, list[Photo]] = {}
        for photo in self.photos:
            is_told = self.scheme is None and FACE in self.job.options
            by_face.setdefault(photo.face if is_told else None, []).append(photo)
        notices = [n for face, own in by_face.items() for n in self._run_on(own, face, task)]
        outcome = hosted.Outcome(task.folder / "results", notices)
        if self.job in (landmarks.LANDMARKS, landmarks.NOSE):
            self._correct(outcome)
        return outcome

    def _run_on(self, wanted: Sequence[Photo], face: int | None, task: Task) -> list[Notice]:
        scratch, folder = task.folder / "inputs", task.folder / "results"
        try:
            photos, skipped = self._laid_out(wanted, scratch / "uploads-0", task)
            values = {name: self._as_file(own, scratch) for name, own in self.values.items()}
            values |= {OWN_POINTS.name: self.scheme is not None, FACE.name: face}
            if any(option.name == LABELS.name for option in self.job.options):
                values[LABELS.name] = _labels(photos, scratch / "labels.csv")
            given = self._given(photos, scratch)
            outcome = hosted.perform(self.job, given, values, folder, scratch, task.progress)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
        return [*skipped, *outcome.notices]

    def pictures(self, outcome: hosted.Outcome) -> list[Made]:
        """With the points that lie beside them, and the photos that they were made from."""
        sources = self._by_stem(outcome.folder)

        def made(file: Path) -> Made:
            shape = None
            if self.scheme and (beside := point_file_of(file)):
                entry = read_entry(beside)
                shape = entry.points, template_for(entry.points, entry.template)
            return Made(file, shape, sources.get(file.with_suffix("")))

        places = {stem: place for place, stem in enumerate(sources)}
        files = (file for file in outcome.files if file.suffix in WRITABLE_SUFFIXES)
        return [*map(made, sorted(files, key=lambda file: places.get(file.with_suffix(""), -1)))]

    def _places(self) -> dict[str, Path]:
        """By the photos' ids. The folder of a single zip is left off."""
        is_each = self.job.takes == "each"
        places = {photo.id: Path(photo.place if is_each else photo.name) for photo in self.photos}
        tops = {place.parts[0] if len(place.parts) > 1 else "" for place in places.values()}
        top = tops.pop() if len(tops) == 1 else ""
        return {key: place.relative_to(top) for key, place in places.items()}

    def _by_stem(self, folder: Path) -> dict[Path, Photo]:
        stems = Inputs({Path(key): place for key, place in self._places().items()}).stems()
        return {folder / stems[Path(photo.id)]: photo for photo in self.photos}

    def _laid_out(
        self, wanted: Sequence[Photo], folder: Path, task: Task
    ) -> tuple[dict[Path, Photo], list[Notice]]:
        usable, skipped, scheme = list(wanted), [], self.scheme
        if scheme:
            found = attempts(lambda photo: points.marks_of(photo, scheme), wanted)
            for photo, marks in task.progress(found, "Finding points", len(wanted)):
                if isinstance(marks, FacelabError):
                    usable.remove(photo)
                    skipped.append(Notice("skipped", photo.name, f"skipped {marks}"))
                else:
                    skipped += points.notices(photo, scheme)
        if not usable:
            raise InputError(
                " ".join(f"{notice.removeprefix('skipped ')}." for notice in skipped[:3])
            )
        files = {archives.free_name(folder, photo.place): photo for photo in usable}
        for file, photo in files.items():
            shutil.copyfile(photo.original.file, file)
        for file, marks in zip(
            files, points.matched(usable, scheme) if scheme else (), strict=False
        ):
            point_files.write_one(Path(f"{file}.json"), files[file], marks)
        return files, skipped

    def _given(self, photos: Mapping[Path, Photo], scratch: Path) -> list[Path]:
        """A set keeps the tray's order, and other jobs' results keep the photos' folders."""
        if self.job.takes != "each":
            return [*photos, *([self._as_file(self.pairs, scratch)] if self.pairs else [])]
        file, photo = next(iter(photos.items()))
        return [file.parents[len(self._places()[photo.id].parts) - 1]]

    def _as_file(self, value: Any, scratch: Path) -> Any:
        if not isinstance(value, Attachment | Photo):
            return value
        path = archives.free_name(scratch, "uploads-1", value.name)
        shutil.copyfile(value.original.file if isinstance(value, Photo) else value.file, path)
        if isinstance(value, Photo) and self.scheme:
            point_files.write_one(Path(f"{path}.json"), value, points.marks_of(value, self.scheme))
        return path

    def _correct(self, outcome: hosted.Outcome) -> None:
        """These jobs predict every face anew, so photos with their own points are written again."""
        corrected = {stem: p for stem, p in self._by_stem(outcome.folder).items() if p.marks}
        for file in outcome.files:
            if (photo := corrected.get(file.with_suffix(""))) and self.values[
                MODEL.name
            ] != "classic":
                head = self.values.get(HEAD.name, False)
                faces = points.faces_of(
                    photo, Scheme.for_photos([photo], self.values[MODEL.name], head)
                )
                faces = points.nose_tips(faces) if self.job is landmarks.NOSE else faces
                faces = faces[: self.values["max_faces"]]
                result = results.Result(
                    self._places()[photo.id].as_posix(), photo.original.size, faces
                )
                results.write_result(file, result, photo.original.image())


def _labels(photos: Mapping[Path, Photo], path: Path) -> Path | None:
    """A column for each group, so that no two columns share a value."""
    groups = sorted({group for photo in photos.values() for group in photo.groups})
    if not groups and all(photo.weight == 1 for photo in photos.values()):
        return None
    with path.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["file", "weight", *(f"group {n}" for n in range(len(groups)))])
        for own, photo in photos.items():
            cells = (group if group in photo.groups else "" for group in groups)
            table.writerow([own.relative_to(path.parent).as_posix(), f"{photo.weight:f}", *cells])
    return path
