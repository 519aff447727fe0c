"""Cast photos as cameras, scanners and editors save them."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from castline.cast.enrolment import read_cast
from castline.media.photos import read_photo
from castline.models.choose import choose_models
from castline.scoring.calibration import calibration_for
from castline.settings import Settings


def test_a_turned_heic_comes_upright():
    photo = read_photo(Path(__file__).with_name("turned.heic"))
    assert photo.shape == (64, 32, 3)
    np.testing.assert_allclose(photo[[4, 60], 16], [(200, 40, 40), (0, 0, 0)], atol=10)


@pytest.mark.parametrize(
    ("name", "mode"),
    [("a.jpg", "CMYK"), ("a.png", "RGBA"), ("a.gif", "P"), ("a.png", "I;16"), ("a.tif", "I;16")],
)
def test_any_kind_of_pixel_keeps_its_tone(tmp_path, name, mode):
    photo = Image.new("L", (2000, 40), 100).convert(mode)
    (Image.new(mode, photo.size, 100 * 257) if mode == "I;16" else photo).save(tmp_path / name)
    np.testing.assert_allclose(read_photo(tmp_path / name), 100, atol=2)


def test_a_photo_of_two_is_used_only_where_another_shows_which_is_meant(demo, tmp_path, caplog):
    choices = choose_models(Settings(model_set="light"))
    alone, other = (demo / f"cast/{name}/portrait.jpg" for name in ("Astronaut", "Admiral"))
    left, right = read_photo(other), read_photo(alone)
    both = Image.new("RGB", (1000, 512))
    both.paste(Image.fromarray(left).resize((256, 300)), (100, 50))
    both.paste(Image.fromarray(right), (480, 0))
    both.save(tmp_path / "both.jpg")
    files = {"Known": [tmp_path / "both.jpg", alone], "Unknown": [tmp_path / "both.jpg"]}
    faces = read_cast(files, choices).faces
    assert faces.name.tolist() == ["Known", "Known"]
    assert (
        faces.embedding[0] @ faces.embedding[1]
        > calibration_for("face", choices["face embedding"].sha256).same
    )
    assert "shows 2 faces. Crop it to Unknown's" in caplog.text
