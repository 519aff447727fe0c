"""Still photos, upright, in any common format."""

from pathlib import Path

import numpy as np
from pi_heif import register_heif_opener
from PIL import Image, ImageOps

from castline.columns import Array
from castline.errors import InputError

MAX_PHOTO_SIDE = 1600

register_heif_opener()
PHOTO_ENDINGS = {
    *(".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".avif"),
    *(".bmp", ".gif", ".tif", ".tiff"),
}


def read_photo(path: Path) -> Array:
    try:
        with Image.open(path) as photo:
            photo.draft(None, (MAX_PHOTO_SIDE, MAX_PHOTO_SIDE))
            upright = ImageOps.exif_transpose(photo)
            if upright.mode.startswith("I;16"):  # Pillow would clip a scan's 16 bits to white.
                upright = Image.fromarray((np.asarray(upright) >> 8).astype(np.uint8))
            upright = upright.convert("RGB")
            upright.thumbnail((MAX_PHOTO_SIDE, MAX_PHOTO_SIDE))
            return np.asarray(upright)
    except Image.DecompressionBombError as error:
        raise InputError(f"{path} has too many pixels. Scale it down.") from error
    except (OSError, ValueError) as error:
        raise InputError(f"{path} is not a photo that can be read. Replace it.") from error
