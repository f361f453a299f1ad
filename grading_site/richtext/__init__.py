"""Rich text: the small subset of HTML in which stems, options, materials and standard answers are stored."""

from grading_site.richtext.cleaning import clean, from_text
from grading_site.richtext.eq_fields import from_eq_field
from grading_site.richtext.mtef import from_mtef
from grading_site.richtext.omml import from_omml
from grading_site.richtext.pictures import picture_digests, picture_tag
from grading_site.richtext.text import is_plain, to_text

__all__ = [
    "clean",
    "from_eq_field",
    "from_mtef",
    "from_omml",
    "from_text",
    "is_plain",
    "picture_digests",
    "picture_tag",
    "to_text",
]
