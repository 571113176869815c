"""Folders of pictures as people really keep them, and the splits that are made of them."""

import numpy as np
import pytest
from PIL import Image

from iterata.datasets import read_picture, read_pictures
from iterata.studies.spect import problems

rng = np.random.default_rng(0)


def blotches(size=(40, 40)):
    return Image.fromarray(rng.integers(0, 256, (5, 5), np.uint8)).resize(size)


def fill(root, *folders, count=7):
    for folder in folders:
        (root / folder).mkdir(parents=True)
        for k in range(count):
            blotches().save(root / folder / f"{k}.png")
    return root


def test_every_form_of_a_picture_reads_alike(tmp_path):
    picture = blotches((30, 20))
    pixels = np.asarray(picture)
    upright = Image.Exif()
    upright[0x0112] = 6  # to be turned clockwise
    Image.fromarray(np.rot90(pixels)).save(tmp_path / "turned.png", exif=upright)
    Image.fromarray(np.rot90(pixels)).save(tmp_path / "turned.tif", exif=upright)
    Image.fromarray(pixels.astype(np.uint16) * 257).save(tmp_path / "deep.png")
    Image.fromarray(pixels.astype(np.uint16) * 257).save(tmp_path / "deep.TIFF")
    Image.fromarray(pixels.astype(np.float32)).save(tmp_path / "float.tif")
    picture.convert("RGB").save(tmp_path / "colour.BMP")
    picture.convert("P").save(tmp_path / "palette.gif")
    Image.fromarray(np.dstack([0 * pixels, 255 - pixels])).save(tmp_path / "ink on glass.png")
    for path in tmp_path.iterdir():
        np.testing.assert_allclose(read_picture(path, (20, 30)), pixels, atol=0.01, err_msg=path)


def test_an_untidy_folder(tmp_path):
    fill(tmp_path, "a", "b", "c", "__MACOSX/a", ".thumbnails")
    for name in ".DS_Store", "a/Thumbs.db", "a/._0.png", "b/notes.txt":
        (tmp_path / name).write_bytes(b"\0")
    blotches().save(tmp_path / "cover.png")
    blotches((300, 200)).convert("RGB").save(tmp_path / "c/LARGE.JPG")
    (tmp_path / "a/again").symlink_to(tmp_path)
    found = read_pictures(tmp_path)
    assert found.classes == ("a", "b", "c")
    assert np.bincount(found.y).tolist() == [7, 7, 8]
    assert found.pixels.shape == (22, 64, 64)
    assert found.skipped == ("b/notes.txt", "cover.png")
    assert len(set(found.groups)) == 22


def test_colour_and_a_common_small_size_are_kept(tmp_path):
    Image.new("RGB", (40, 40), "red").save(fill(tmp_path, "a", "b") / "b/red.png")
    pixels = read_pictures(tmp_path).pixels
    assert pixels.shape == (15, 40, 40, 3)
    assert pixels[-1, 0, 0].tolist() == [255, 0, 0]


def test_copies_and_patients_never_straddle_a_split(tmp_path):
    fill(tmp_path, "a", count=12)
    fill(tmp_path, *(f"b/patient {k}" for k in range(8)), count=2)
    for k in range(6):
        with Image.open(tmp_path / f"a/{k}.png") as picture:
            picture.save(tmp_path / f"a/{k} copy.png")
            picture.resize((90, 90)).save(tmp_path / f"a/{k} large.jpg")
    files = sorted(tmp_path.glob("*/**/*.*"))
    sources = np.array([f.parent.name + f.stem.split()[0] * (f.parent.name == "a") for f in files])
    problem = problems.pictures(tmp_path)
    assert len(set(problem.groups)) == 12 + 8
    splits = problem.splits(2)
    for _, *parts in splits:
        assert sum(len(set(sources[rows])) for rows in parts) == 20
        assert all(set(problem.y[rows]) == {0, 1} for rows in parts)
    assert sorted(np.concatenate([split.test for split in splits[:5]])) == list(range(40))
    assert not np.array_equal(splits[0].test, splits[5].test)


def test_a_divided_folder_keeps_its_test_set(tmp_path):
    fill(tmp_path, "train/ill", "train/well", "Test/ILL", "Test/well")
    (tmp_path / "train/ill/leak.png").write_bytes((tmp_path / "Test/ILL/0.png").read_bytes())
    problem = problems.pictures(tmp_path)
    assert [name.lower() for name in problem.classes] == ["ill", "well"]
    for _, train, validation, test in problem.splits(2):
        assert test.tolist() == list(range(14))
        assert len(train) + len(validation) == 14


def test_an_archive(tmp_path):
    images = rng.integers(0, 256, (30, 80, 70, 3), np.uint8)
    labels = np.arange(30)[:, None] % 2 * 4
    np.savez(
        tmp_path / "own.npz",
        **{"train_images": images[:20], "train_labels": labels[:20]},
        **{"test_images": images[20:], "test_labels": labels[20:]},
    )
    found = read_pictures(tmp_path / "own.npz")
    assert found.pixels.shape == (30, 64, 64, 3)
    assert found.classes == ("0", "4")
    assert (found.parts == "test").sum() == 10
    np.savez(tmp_path / "other.npz", x=images)
    with pytest.raises(ValueError, match=r"must hold train_images .* \['x'\]"):
        read_pictures(tmp_path / "other.npz")
    np.savez(tmp_path / "many.npz", train_images=images, train_labels=np.ones((30, 3)))
    with pytest.raises(ValueError, match="one whole number for each of 30"):
        read_pictures(tmp_path / "many.npz")


def test_faults_are_named(tmp_path):
    with pytest.raises(ValueError, match="there is no folder"):
        read_pictures(tmp_path / "absent")
    with pytest.raises(ValueError, match="only the class 'a'"):
        read_pictures(fill(tmp_path, "a"))
    with pytest.raises(ValueError, match=r"class 'b' .* 3 distinct pictures"):
        problems.pictures(fill(tmp_path, "b", count=3))
    (tmp_path / "a/0.png").write_bytes((tmp_path / "a/0.png").read_bytes()[:200])
    with pytest.raises(ValueError, match=r"cannot read the picture .*0\.png"):
        read_pictures(tmp_path)
