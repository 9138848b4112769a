"""Making an image one that a model can take. Imported only by the process that parses."""

import io
from typing import BinaryIO

from PIL import Image, ImageOps, UnidentifiedImageError

from deskmate.base.errors import BadInput, NotText, TooLarge
from deskmate.sources.formats.parts import Picture
from deskmate.text.wording import count

_LONGEST_SIDE = 2000  # what model APIs take in a request that has many images
_BYTE_LIMIT = 3_700_000  # 5 MB in base64
_TAKEN = ("PNG", "JPEG", "GIF", "WEBP")
_READ = (*_TAKEN, "TIFF", "BMP", "ICO", "AVIF", "PPM", "TGA", "JPEG2000")  # none of these runs another program
_ORIENTATION = 0x0112
_TILE_RATIO = 3


def fitted(file: BinaryIO, name: str, part: int | None, *, has_targets: bool) -> Picture:
    """The file itself, if that will do. `part` is 0-based: a frame or page, or a piece of a very long image."""
    length = file.seek(0, io.SEEK_END)
    file.seek(0)
    try:
        image = Image.open(file, formats=_READ)
        original, frames = f"{image.width}x{image.height} {image.format}", getattr(image, "n_frames", 1)
        is_small = max(image.size) <= _LONGEST_SIDE and length <= _BYTE_LIMIT
        if is_small and image.format in _TAKEN and frames == 1 and not part and not _is_turned(image):
            image.load()  # an API refuses the whole request over one damaged image
            file.seek(0)
            return Picture(file.read(), Image.MIME[image.format], f"{image.width}x{image.height}")
        shown, which, parts = _part_of(image, name, frames, part)
    except UnidentifiedImageError:
        raise NotText(f"{name} is not a PNG, JPEG, GIF, WebP, TIFF or BMP image, despite its name") from None
    except Image.DecompressionBombError:
        raise TooLarge(f"{name} is over the limit of 178 million pixels; scale it down first") from None
    except (OSError, SyntaxError, EOFError, ValueError, RuntimeError) as error:
        raise NotText(f"{name} is a damaged image: {error}") from None
    full_size = shown.size
    shown.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    picture = encoded(shown, is_photo=image.format in ("JPEG", "MPO"))
    change = "converted" if shown.size == full_size else f"scaled to {shown.width}x{shown.height}"
    others = f"{name}:1 to {name}:{parts} show it part by part" if has_targets and parts > 1 else ""
    return picture._replace(note="; ".join(filter(None, (f"{change} from a {original}", which, others))))


def encoded(image: Image.Image, *, is_photo: bool = False) -> Picture:
    buffer = io.BytesIO()
    if not is_photo:
        image.save(buffer, "PNG", compress_level=3)
        if buffer.tell() <= _BYTE_LIMIT:
            return Picture(buffer.getvalue(), "image/png")
        buffer = io.BytesIO()
    flat = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    flat.convert("RGB").save(buffer, "JPEG", quality=85)
    return Picture(buffer.getvalue(), "image/jpeg")


def _is_turned(image: Image.Image) -> bool:
    return bool(image.getexif().get(_ORIENTATION, 1) != 1)


def _part_of(image: Image.Image, name: str, frames: int, part: int | None) -> tuple[Image.Image, str, int]:
    """And which it is, of how many. A long screenshot is unreadable once scaled, so it also comes in pieces."""
    step = max(_LONGEST_SIDE, image.width)
    is_long = frames == 1 and image.height > max(_TILE_RATIO * image.width, _LONGEST_SIDE)
    total, unit = (-(-image.height // step), "piece") if is_long else (frames, "frame")
    if part and part >= total:
        raise BadInput(f"{name} has {count(total, unit)}, so there is no {unit} {part + 1}")
    if is_long and part is None:
        return _drawable(image), "", total
    if is_long and part is not None:
        image = image.crop((0, part * step, image.width, min(image.height, (part + 1) * step)))
    else:
        image.seek(part or 0)
        image.draft(None, (_LONGEST_SIDE, _LONGEST_SIDE))
    return _drawable(image), f"{unit} {(part or 0) + 1} of {total}" if total > 1 else "", total


def _drawable(image: Image.Image) -> Image.Image:
    """Upright, and with 8 bits a channel."""
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith(("I", "F")):
        image = image.convert("F")
        low, high = (float(end) for end in image.getextrema() if not isinstance(end, tuple))
        scale = 255 / ((high - low) or 1)
        return image.point(lambda value: value * scale - low * scale).convert("L")
    if image.mode in ("L", "RGB", "RGBA"):
        return image
    return image.convert("L" if image.mode == "1" else "RGBA" if image.has_transparency_data else "RGB")
