"""The images that a model can take."""

IMAGE_LIMIT = 4_000_000


def image_type(data: bytes) -> str | None:
    """By content, since a model's API rejects the whole request if the stated type is wrong."""
    marks = {
        "png": data[:4] == b"\x89PNG",
        "jpeg": data[:3] == b"\xff\xd8\xff",
        "gif": data[:6] in (b"GIF87a", b"GIF89a"),
        "webp": data[:4] + data[8:12] == b"RIFFWEBP",
    }
    return next((f"image/{kind}" for kind, found in marks.items() if found), None)
