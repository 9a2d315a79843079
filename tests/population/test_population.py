import json
import shutil
import tracemalloc

import cv2
import numpy as np
import pytest
from sklearn.decomposition import PCA

import facelab
from facelab import Population
from facelab.core.geometry import apply, crop, fit_similarity, similarity, spread
from facelab.io.labels import read_labels
from facelab.models import checkpoint
from facelab.population import SHIPPED, pca


@pytest.fixture(scope="module")
def folder(tmp_path_factory, astronaut, hopper):
    """Two people in subfolders, four varied photos of each, and one without a face."""
    root, rng = tmp_path_factory.mktemp("set"), np.random.default_rng(0)
    for name, photo in (("collins", astronaut), ("hopper", hopper)):
        points = facelab.landmarks(photo)[0].points
        for number in range(4):
            scale = rng.uniform(100, 120) / np.ptp(points[:, 0])
            matrix = similarity(points[30], rng.normal((160, 170), 9), scale, rng.normal(0, 0.1))
            picture = cv2.multiply(crop(photo, matrix, (320, 300)), tuple(rng.uniform(0.7, 1, 3)))
            facelab.write_image(root / name / f"{number}.png", picture)
    facelab.write_image(root / "empty/wall.png", np.zeros((50, 50, 3), np.uint8))
    return root


@pytest.fixture(scope="module")
def own(folder):
    messages = []
    population = Population.build(folder, tell=messages.append)
    assert "wall.png: no face" in messages[0] and "'empty' has no members" in messages[1]
    return population


def shape_of(image):
    return facelab.landmarks(image)[0].points


def distance(first, second):
    """Between shapes, as a share of their spread, whatever their place, size and tilt."""
    return spread(apply(fit_similarity(first, second), first) - second) / spread(second)


@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
def test_components_agree_with_scikit_learn(dtype, monkeypatch):
    monkeypatch.setattr(pca, "VALUES_AT_ONCE", 999)
    rng = np.random.default_rng(0)
    data = (rng.random((12, 12)) ** 4 @ rng.uniform(0, 40, (12, 700))).astype(dtype)
    ours, theirs = pca.fit(data, 50), PCA(11, svd_solver="full").fit(data.astype(float))
    signs = np.sign((ours.components * theirs.components_).sum(axis=1))
    assert ours.components * signs[:, None] == pytest.approx(theirs.components_, abs=1e-3)
    assert ours.shares == pytest.approx(theirs.explained_variance_ratio_, abs=1e-5)
    assert ours.scores * ours.deviations * signs == pytest.approx(theirs.transform(data), abs=0.1)


def test_classic_eigenfaces_are_those_of_the_value_channel(own, folder):
    photos = [cv2.resize(facelab.read_image(folder / name), (256, 240)) for name in own.names]
    theirs = PCA(5).fit([photo.max(axis=2).ravel().astype(float) for photo in photos])
    assert (
        np.abs((own.pcas["classic"].components[:5] * theirs.components_).sum(axis=1)).min() > 0.99
    )


@pytest.mark.parametrize("kind", ["colour", "classic", "procrustes", "raw"])
def test_a_member_is_rebuilt_at_full_rank_after_saving(own, folder, tmp_path, kind):
    own.save(tmp_path / "own.npz")
    loaded, photo = Population.load(tmp_path / "own.npz"), facelab.read_image(folder / own.names[2])
    assert loaded.project(photo, kind) == pytest.approx(own.pcas[kind].scores[2], abs=0.02)
    full, none = (
        cv2.absdiff(loaded.reconstruct(photo, k, kind), photo)[120:220, 120:200].mean()
        for k in (7, 0)
    )
    assert full < 3.5 and none > 2.5 * full
    assert np.array_equal(loaded.mean("hopper"), own.mean("HOPPER"))


def test_a_mean_is_sharp_and_follows_its_weights(own, folder):
    photos = [folder / name for name in own.names]
    alone, same = facelab.average(photos[4:5]), facelab.average(photos[4:])
    assert np.array_equal(facelab.average(photos, [0, 0, 0, 0, 2, 0, 0, 0]), alone)
    sharpness = [
        cv2.Laplacian(p[200:380, 180:330], cv2.CV_32F).std() / p[200:380, 180:330].mean()
        for p in (alone, same)
    ]
    assert sharpness[1] > 0.7 * sharpness[0]
    assert distance(shape_of(own.mean("hopper")), shape_of(same)) < 0.03


def test_averaging_streams(hopper):
    photo, points = hopper[::2, ::2], shape_of(hopper) / 2

    def peak(count):
        tracemalloc.start()
        facelab.average(
            (photo.copy() for _ in range(count)), points=[points] * count, size=(400, 400)
        )
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(120) < 1.5 * peak(12)


def test_warps_between_a_face_and_the_mean(astronaut):
    london = Population.load()
    mean, face = shape_of(london.mean()), shape_of(astronaut)
    assert distance(shape_of(london.to_mean_shape(astronaut)), mean) < distance(face, mean) / 2
    assert distance(shape_of(london.mean_in_shape_of(astronaut)), face) < 0.7 * distance(face, mean)


def test_a_caricature_grows_the_difference_and_leaves_the_place(hopper):
    assert np.array_equal(facelab.caricature(hopper, strength=0), hopper)
    mean = shape_of(Population.load().mean())
    less, plain, more = (shape_of(facelab.caricature(hopper, k)) for k in (-1, 0, 1))
    assert distance(less, mean) < distance(plain, mean) < distance(more, mean)
    assert more.mean(axis=0) == pytest.approx(plain.mean(axis=0), abs=2)
    assert spread(more) == pytest.approx(spread(plain), rel=0.03)


def test_a_caricature_leaves_the_turn(data):
    def turn(points):
        return (points[30, 0] - points[[0, 16], 0].mean()) / np.ptp(points[[0, 16], 0])

    photos = sorted(data.glob("imm/3[3-6]-[34]?.jpg"))
    ratios = [turn(shape_of(facelab.caricature(p, 1))) / turn(shape_of(p)) for p in photos]
    assert len(ratios) == 8 and np.mean(ratios) == pytest.approx(1, abs=0.15)


def test_a_shift_smiles_and_leaves_forehead_and_background(hopper):
    points, smiling = shape_of(hopper), facelab.transform(hopper, "neutral", "smiling")
    widths = [np.ptp(shape[48:68, 0]) for shape in (points, shape_of(smiling))]
    assert widths[1] > 1.05 * widths[0]
    above = int(points[17:27, 1].min() - 0.2 * np.ptp(points[:, 1]))
    difference = cv2.absdiff(smiling, hopper)
    assert (
        difference[:above].max() <= 1
        and not difference[:, :100].any()
        and not difference[440:].any()
    )
    first, *_, last = Population.load().continuum(hopper, steps=3)
    assert np.array_equal(first, hopper) and np.array_equal(last, smiling)


@pytest.mark.parametrize(("kind", "component"), [("colour", 1), ("classic", 0)])
def test_a_slider_moves_a_face_by_its_standard_deviations(own, folder, kind, component):
    photo = facelab.read_image(folder / own.names[0])
    points = facelab.landmarks(photo, head=True)[0].points
    varied = own.vary({kind: {component: -0.5}}, photo)
    after = own.project(varied, kind, points)
    assert after[component] - own.project(photo, kind)[component] == pytest.approx(-0.5, abs=0.2)
    assert np.array_equal(own.vary({kind: [0]}, photo), photo)


@pytest.mark.parametrize("kind", ["procrustes", "raw"])
def test_a_shape_slider_moves_each_point_by_its_mode(own, kind):
    pca, photo = own.pcas[kind], np.zeros((1200, 1200, 3), np.uint8)
    turn = similarity(pca.mean[:2], (500, 500), 2, 0.3)
    points = apply(turn, pca.mean.reshape(-1, 2)[:100])
    cv2.circle(photo, points[8].round().astype(int), 4, (255, 255, 255), -1)
    chin = np.argwhere(own.vary({kind: [-2]}, photo, points)[..., 0] > 127).mean(axis=0)[::-1]
    expected = apply(turn, (pca.mean - 2 * pca.deviations[0] * pca.components[0])[16:18])
    assert np.linalg.norm(expected - points[8]) > 4 and chin == pytest.approx(expected, abs=1)


def test_a_random_face_is_a_face_and_follows_its_seed():
    first, again, other = (Population.load().random_face(seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again) and cv2.absdiff(first, other).mean() > 1
    assert facelab.detect(first)[0].score > 0.7


def test_an_odd_photo_is_found_and_left_out(own, folder):
    photos = [facelab.read_image(folder / name) for name in own.names[4:]] * 2
    photos[5] = photos[5].copy()
    photos[5][:, :70] = 255
    assert Population.build(photos).drivers("classic", 0)[0][0] == "photo 6"
    assert len(Population.build(photos, leave_out=["photo 6"])) == 7


@pytest.mark.parametrize(
    ("name", "groups"),
    [("london", {"neutral": 102, "female": 98}), ("imm", {"male": 198, "female": 42})],
)
def test_the_shipped_populations_hold_statistics_only(name, groups):
    population = Population.load(name)
    assert {group: population.groups[group].members.sum() for group in groups} == groups
    assert population.names == [] and all(p.scores.shape[1] == 2 for p in population.pcas.values())
    assert {len(p.components) for p in population.pcas.values()} == {30}
    assert (checkpoint.SHIPPED / SHIPPED[name]).stat().st_size < 8e6


def test_a_compact_file_is_small_and_promises_nothing(own, run, folder, tmp_path):
    own.save(tmp_path / "whole.npz")
    own.save(tmp_path / "compact.npz", compact=True)
    assert (tmp_path / "compact.npz").stat().st_size < (tmp_path / "whole.npz").stat().st_size / 2
    assert np.array_equal(Population.load(tmp_path / "compact.npz").mean(), own.mean())
    assert run("population", "build", folder, "-o", "a.npz", "--statistics-only").returncode == 2
    with pytest.raises(TypeError):
        own.save(tmp_path / "a.npz", True)


def test_a_population_that_records_no_template_opens_whole(own, tmp_path):
    own.save(path := tmp_path / "old.npz")
    arrays = dict(np.load(path))
    header = json.loads(str(arrays["header"]))
    del header["template"]
    np.savez(path, **arrays | {"header": np.array(json.dumps(header))})
    old = Population.load(path)
    assert old.template == own.template and old.names == own.names
    assert np.array_equal(old.mean("hopper"), own.mean("hopper"))


def test_folders_and_their_labels_make_groups_whatever_the_case(folder, tmp_path):
    two = Population.build([folder / "collins", folder / "hopper"], leave_out="hopper/0.png")
    assert two.summary().endswith("collins (4), hopper (3).") and "collins/0.png" in two.names
    shutil.copytree(folder / "hopper", tmp_path / "Navy")
    shutil.copy(folder / "collins/0.png", tmp_path)
    (tmp_path / "Labels.csv").write_text(f"{tmp_path.name}/0.png,navy")
    assert Population.build(tmp_path).summary().endswith("Groups: navy (5).")
    assert len(Population.build(tmp_path, leave_out=["0.png"])) == 4


def test_what_cannot_be_done_is_named(own, folder, hopper, tmp_path):
    (tmp_path / "bad.npz").write_text("junk")
    attempts = {
        "at least two": lambda: Population.build([hopper]),
        "'empty' has no members; the groups are collins, hopper": lambda: own.mean("empty"),
        "has 7 colour components, and this needs 20": lambda: own.eigenfaces(count=20),
        "all 0": lambda: facelab.average([hopper], [0]),
        "damaged": lambda: Population.load(tmp_path / "bad.npz"),
        "has 3 points, but the population has 100": lambda: own.caricature(
            hopper, points=np.eye(3, 2)
        ),
    }
    for cause, attempt in attempts.items():
        with pytest.raises(facelab.InputError, match=cause):
            attempt()


@pytest.mark.parametrize(
    "text",
    [
        "file,mood,weight\n001_03.jpg,Calm,0.5\nb/2.png,calm,1",
        "\ufeffMy labels;;\r\nMood;Weight;Photo\r\n\r\nCalm;0,5;1\r\nCALM;1;B\\2.PNG\r\n",
    ],
)
def test_labels_as_spreadsheets_save_them(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    photos = [tmp_path / name for name in ("001_03.jpg", "b/2.png", "c/2.png")]
    labels = read_labels(tmp_path / "labels.csv", photos, pytest.fail)
    assert labels == ([["Calm"], ["Calm"], []], [0.5, 1, 1])


def test_the_commands_agree_with_the_api(run, own, folder, tmp_path):
    result = run("population", "build", folder, "-o", "own.npz")
    assert (
        result.returncode == 1
        and "wall.png: no face" in result.stderr
        and "8 photos" in result.stderr
    )
    photo, saved = tmp_path / "a.jpg", Population.load(tmp_path / "own.npz")
    commands = {
        "population mean --group hopper": saved.mean("hopper"),
        "population warp a.jpg --reverse": saved.mean_in_shape_of(photo),
        "caricature a.jpg --strength 1": saved.caricature(photo, 1),
        "transform a.jpg --from hopper --to collins --texture 0.5": saved.transform(
            photo, "hopper", "collins", 1, 0.5
        ),
        "pca vary a.jpg --add colour:2=1.5 --add raw:1=-1": saved.vary(
            {"colour": {1: 1.5}, "raw": [-1]}, photo
        ),
        "pca reconstruct a.jpg --components 3": saved.reconstruct(photo, 3),
        "pca random --seed 4": saved.random_face(4),
        "pca scatter a.jpg": saved.scatter_plot("colour", saved.project(photo)),
    }
    for command, expected in commands.items():
        assert (
            run(*command.split(), "--population", "own.npz", "-o", "o.png", "--force").returncode
            == 0
        )
        assert np.array_equal(facelab.read_image(tmp_path / "o.png"), expected), command
    assert own.drivers()[0][0] in run("pca", "drivers", "--population", "own.npz").stdout
    run("average", folder, "--group", "hopper", "-o", "mean.png")
    assert np.array_equal(
        facelab.read_image(tmp_path / "mean.png"), facelab.average(folder / "hopper")
    )
    run("pca", "animate", "--kind", "raw", "--frames", "4", "-o", "swing")
    assert len(list(tmp_path.glob("swing/*.png"))) == 4


def test_the_known_imm_findings(data):
    imm = Population.build(data / "imm", "files", components=40)
    mean, modes = imm.pcas["raw"].mean.reshape(-1, 2)[:58], imm.pcas["raw"].components[:3, :116]
    motions = [np.tile((1, 0), 58), np.tile((0, 1), 58), (mean - mean.mean(axis=0)).ravel()]
    agreement = [
        abs(mode @ motion) / np.linalg.norm(motion)
        for mode, motion in zip(modes, motions, strict=True)
    ]
    assert min(agreement) > 0.9
    side_lit = ["-5" in name for name in imm.names]
    assert abs(np.corrcoef(imm.pcas["classic"].scores[:, 0], side_lit)[0, 1]) > 0.7
    leaders = [name for n in range(40) for name, *_ in imm.drivers("classic", n, 3)]
    assert leaders.count("35-6f.jpg") >= 3  # The photo with raised hands.


def test_classic_eigenfaces_can_have_the_photos_own_size(astronaut, tmp_path):
    photos = [astronaut[n : 300 + n, 2 * n : 400 + 2 * n] for n in (0, 10, 20)]
    facelab.Population.build(photos, full_size=True).save(tmp_path / "own.npz")
    own = facelab.Population.load(tmp_path / "own.npz")
    values = np.array([photo.max(axis=2).ravel() for photo in photos], float)
    plain = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)[2][0]
    assert abs(own.pcas["classic"].components[0] @ plain) > 0.999
    assert own.eigenfaces("classic", 1)[0].shape == (300, 400, 3)


def test_a_population_from_0_1_opens_whole(root):
    """0.1.0 built it from three plain pictures, of the levels 60, 120 and 180."""
    old = facelab.Population.load(root / "tests/released/population-1.npz")
    assert len(old.names) == 3 and old.template.name == "ibug68"
    assert [old.mean(group)[256, 256, 0] for group in ("dark", None, "light")] == [90, 120, 180]
    [score, *_] = old.project(np.full((160, 160, 3), 180, np.uint8), "classic")
    assert abs(score) == pytest.approx(1, abs=0.01)
