from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import ExifTags, Image

from endebias.data.pretrained import features

BACKBONE = "random/test_resnet"  # timm's smallest, untrained, so nothing is downloaded
FIT = f"fit photos --backbone {BACKBONE} --out model"


@pytest.fixture
def photos(tmp_path):
    rng = np.random.default_rng(0)
    for label, level in (("dark", 60), ("light", 190)):
        (tmp_path / "photos" / label).mkdir(parents=True)
        for number in range(6):
            image = Image.fromarray(rng.integers(level - 40, level + 40, (24, 32, 3), np.uint8))
            image.save(tmp_path / f"photos/{label}/{number}.png")
    return tmp_path / "photos"


def test_a_folder_as_people_keep_it(cli, photos):
    image = Image.open("photos/light/0.png")
    (photos / "light/2024").mkdir()
    image.convert("CMYK").save("photos/light/2024/print.JPG")
    for stray in ("notes.txt", "dark/Thumbs.db", "dark/._0.png", "light/.DS_Store"):
        (photos / stray).write_text("not an image")
    said = cli(FIT)
    assert f"'dark', 'light', in 13 rows\nUsed as image through {BACKBONE}" in said.out
    assert "Skipped 2 files of other kinds than images: '.db', '.txt'" in said.err
    cli("predict model photos --out out.csv")
    rows = pd.read_csv("out.csv")
    assert rows.prediction.tolist() == ["dark"] * 6 + ["light"] * 7
    assert rows.image[9] == "light/2024/print.JPG"


@pytest.mark.parametrize("form", ["grey", "CMYK", "transparent", "rotated"])
def test_the_way_an_image_is_stored_does_not_change_its_features(form, cli):
    pixels = np.full((32, 48), 255, np.uint8)
    pixels[:12, :20] = 0
    grey = Image.fromarray(pixels)
    grey.convert("RGB").save("plain.png")
    grey.rotate(180).convert("RGB").save("other.png")
    if form == "transparent":  # black everywhere, but only the corner is opaque
        Image.fromarray(np.dstack([0 * pixels, 255 - pixels])).save("stored.tif")
    elif form == "rotated":
        exif = Image.Exif()
        exif[ExifTags.Base.Orientation] = 6
        grey.rotate(90, expand=True).save("stored.tif", "png", exif=exif)
    else:
        grey.convert("CMYK" if form == "CMYK" else "L").save("stored.tif")
    paths = [Path(name) for name in ("stored.tif", "plain.png", "other.png")]
    stored, plain, other = features.ImageEncoder(BACKBONE)(paths)
    assert stored.tolist() == plain.tolist() != other.tolist()


def test_a_table_of_paths_is_read_from_its_own_folder(cli, photos):
    lines = [f"{label}\\{i}.png,{label},{i % 3}" for i in range(6) for label in ("light", "dark")]
    (photos / "list.csv").write_text("\n".join(["file,shade,camera", *lines]))
    said = cli(f"audit photos/list.csv --target shade --backbone {BACKBONE} --out audit").out
    assert f"Used as number: 'camera'\nUsed as image through {BACKBONE}: 'file'" in said
    assert pd.read_csv("audit/audit.csv").image[1] == "dark\\0.png"

    (photos / "dark/0.png").unlink()
    said = cli(f"fit photos/list.csv --target shade --backbone {BACKBONE} --out m", status=1).err
    assert "line 3, column 'file'" in said


def test_only_new_images_go_through_the_backbone(cli, photos, monkeypatch):
    cli(FIT)
    decoded, original = [], features.pixel_batches

    def spy(paths, *settings, **options):
        decoded.extend(path.name for path in paths)
        return original(paths, *settings, **options)

    monkeypatch.setattr(features, "pixel_batches", spy)
    (photos / "dark/0.png").rename("photos/light/moved.png")
    Image.new("RGB", (9, 9)).save("photos/dark/1.png")
    cli(FIT)
    assert decoded == ["1.png"]


def test_a_corrupt_image_is_named(cli, photos):
    path = photos / "light/3.png"
    path.write_bytes(path.read_bytes()[:500])
    assert f"{Path('photos/light/3.png')} is corrupt" in cli(FIT, status=1).err


def test_an_unknown_backbone_is_named(cli, photos):
    said = cli("fit photos --backbone random/absent --out model", status=1).err
    assert "Could not load the backbone 'random/absent'" in said


def test_a_class_may_be_called_null(cli, photos):
    (photos / "dark").rename("photos/null")
    assert "'light', 'null', in 12 rows" in cli(FIT).out


def test_splits_are_not_taken_for_classes(cli, photos):
    (photos / "dark").rename("photos/train")
    (photos / "light").rename("photos/test")
    assert "are splits, not classes" in cli(FIT, status=1).err
