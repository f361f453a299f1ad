"""A picture is addressed by the SHA-256 digest of its bytes."""

import re

from grading_site.richtext.tree import parse

ADDRESS = re.compile("/pictures/([0-9a-f]{64})/")


def picture_tag(digest: str) -> str:
    if not ADDRESS.fullmatch(address := f"/pictures/{digest}/"):
        raise ValueError(f"Not a SHA-256 digest: {digest!r}")
    return f'<img src="{address}">'


def picture_digests(html: str) -> list[str]:
    """The digest of each picture, once, in order of appearance."""
    found = (ADDRESS.fullmatch(picture.get("src", "")) for picture in parse(html).iter("img"))
    return list(dict.fromkeys(match[1] for match in found if match))
