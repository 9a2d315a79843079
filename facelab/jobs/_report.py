"""Running a job that finds faces, and putting each photo's faces where they were asked for."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from facelab.core import options
from facelab.core.arrays import Image, size_of
from facelab.core.errors import InputError
from facelab.core.face import Face, count_in_words, fit_warning
from facelab.io import results
from facelab.io.clips import is_video
from facelab.io.images import read_image, to_stored_pixels
from facelab.io.points import ONE_FACE_SUFFIXES
from facelab.jobs._job import Request
from facelab.ops.finding import unused_frames

AS_JSON = options.Flag("json", False, "Print a line of JSON for each photo.", local=True)
OUTPUT = (
    "A folder, for a file a photo; a .json, .csv or .xml for all; or for one photo, an overlay "
    "(.png, .jpg) or the largest face's .pts, .asf or .tem. Can be repeated."
)


def formats(suffixes: Sequence[str]) -> options.Choice[list[str] | None]:
    names = [suffix[1:] for suffix in suffixes]
    return options.Choice("format", None, "What to write into a folder.", names, many=True)


def folder_formats(request: Request, usual: str) -> list[str]:
    if (chosen := request.values.get("format")) and not any(o.is_folder for o in request.outputs):
        raise InputError("--format says what to write into a folder; give one with -o")
    return chosen or [usual]


def report(request: Request, find: Callable[[Image], list[Face]], usual_format: str) -> None:
    inputs = request.inputs()
    own_files, lists = _destinations(request, inputs.stems(), usual_format)
    files = [*lists, *(file for own in own_files.values() for file in own)]
    suffixes = {results.check_suffix(file) for file in files}
    request.protect(inputs.photos, files)
    inputs.tell_unused(request.tell)

    def work(photo: Path) -> results.Result:
        if is_video(photo):
            raise InputError(f"{photo}: a video; facelab track follows its faces")
        image, is_temporary = read_image(photo), request.scratch in photo.parents
        name = inputs.photos[photo].as_posix() if is_temporary else str(photo)
        result = results.Result(name, size_of(image), find(image), None if is_temporary else photo)
        if ".xml" in suffixes:
            result = replace(result, to_stored=to_stored_pixels(photo))
            results.listed_image(files[0], result)  # A name that dlib can't read skips its photo.
        for path in own_files[photo]:
            results.write_result(path, result, image)
        return result

    kept, header = [], True
    for photo, result in request.each(work, own_files, "Working"):
        name, count = result.name, len(result.faces)
        request.say("done", name, f"{name}: {count_in_words(result.faces)} found")
        if warning := fit_warning(result.faces):
            request.say("poor_fit", name, f"{name}: {warning}")
        if count > 1 and (single := sorted(suffixes.intersection(ONE_FACE_SUFFIXES))):
            request.say(
                "one_face", name, f"{name}: {single[0]} holds only the largest of its {count} faces"
            )
        for notice in unused_frames(photo, name):
            request.tell(notice)
        kept += [result] if lists else []
        if request[AS_JSON]:
            request.emit(results.as_json(result) + "\n")
        elif result.faces and not request.outputs:
            request.emit(results.as_csv([result], header))
            header = False
    for path in lists if kept else []:
        results.write_results(path, kept)


def _destinations(
    request: Request, stems: dict[Path, str], usual_format: str
) -> tuple[dict[Path, list[Path]], list[Path]]:
    """Each photo's own files, and those that list all photos."""
    kinds, lists = folder_formats(request, usual_format), []
    own_files: dict[Path, list[Path]] = {photo: [] for photo in stems}
    for output in request.outputs:
        if output.is_folder or len(stems) == 1:
            for photo, files in own_files.items():
                files += dict.fromkeys(output.file(f"{stems[photo]}.{kind}") for kind in kinds)
        elif results.check_suffix(output.path) in results.LIST_SUFFIXES:
            lists.append(output.path)
        else:
            raise InputError(f"{output.path}: several photos need a folder, .json, .csv or .xml")
    return own_files, lists
