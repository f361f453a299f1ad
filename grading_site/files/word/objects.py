"""Finding a MathType equation in an embedded object, or in the picture that stands for one."""

import io
import re
import struct

import olefile

from grading_site import richtext

# The equation is copied into a comment of its picture. These are the comment's older and newer openings.
_IN_PICTURE = re.compile(rb"MathTypeUU|AppsMFCC?.{10}Design Science[^\0]{0,40}\0", re.DOTALL)


def equation_in(data: bytes) -> str | None:
    """As MathML. None if there is none that can be read."""
    if not data.startswith(olefile.MAGIC):
        comment = _IN_PICTURE.search(data)
        return comment and richtext.from_mtef(data[comment.end() :])
    try:
        with olefile.OleFileIO(io.BytesIO(data)) as storage:
            stream = storage.openstream("Equation Native").read()
    except (OSError, ValueError, IndexError, OverflowError, RecursionError, struct.error):
        return None
    # The stream starts with the length of its header.
    return richtext.from_mtef(stream[int.from_bytes(stream[:2], "little") :])
