"""What doc2docx would lose of a .doc file's pictures: their crops, those in groups, and slightly irregular ones."""

import struct
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any
from xml.etree.ElementTree import Element

from doc2docx import converter
from doc2docx.msdoc import floating_shapes, officeart, pictures
from doc2docx.ooxml import package

# The OfficeArt properties, which give a share in 65,536ths. One that is negative adds a margin.
_CROPS = {0x100: "croptop", 0x101: "cropbottom", 0x102: "cropleft", 0x103: "cropright"}
_HEADER_BYTES = 68
_NAMES_ITS_FILE = 0x66


class _CroppedBytes(bytes):
    """A picture's data, which is all of it that the library carries from reading to writing."""

    crop: dict[str, str]


def keep_pictures() -> None:
    """Call it once, before converting."""
    grouped: dict[int, list[Any]] = defaultdict(list)
    officeart._read_blip_store = partial(_read_recounted, officeart._read_blip_store)
    officeart._shape_image = partial(_read_shape_image, officeart._shape_image)
    pictures.parse_inline_picture = partial(_parse_inline, pictures.parse_inline_picture)
    converter.read_main_floating_pictures = partial(_read_with_groups, converter.read_main_floating_pictures, grouped)
    converter.read_main_floating_shapes = partial(_read_shapes, converter.read_main_floating_shapes, grouped)
    package._append_picture_graphic = partial(_write_cropped, package._append_picture_graphic)
    package._append_embedded_object = partial(_write_cropped, package._append_embedded_object)


def _read_recounted(read: Callable[..., Any], data: memoryview, group: Any, **options: Any) -> Any:
    """LibreOffice miscounts the floating pictures, for which doc2docx would drop them all."""
    children = tuple(replace(child, instance=len(child.children)) for child in group.children)
    return read(data, replace(group, children=children), **options)


def _read_shape_image(read: Callable[..., Any], properties: Mapping[int, Any], blips: Any) -> Any:
    entry = read(properties, blips)
    return replace(entry, image=entry.image and _with_crop(entry.image, properties))


def _parse_inline(parse: Callable[..., Any], stream: bytes, offset: int, **options: Any) -> Any:
    """A cropped picture's header may fill fields that are no longer used, for which doc2docx would drop it."""
    record = bytearray(stream[offset : offset + int.from_bytes(stream[offset : offset + 4], "little")])
    record[36:45], record[62:68] = bytes(9), bytes(6)
    picture, data = parse(bytes(record), 0, **options), memoryview(record)
    name_bytes = 1 + data[_HEADER_BYTES] if struct.unpack_from("<h", data, 6)[0] == _NAMES_ITS_FILE else 0
    shape, _end = officeart._read_record(data, _HEADER_BYTES + name_bytes, len(data))
    return _with_crop(replace(picture, source_offset=offset), officeart._option_properties(data, shape.children))


def _with_crop(picture: Any, properties: Mapping[int, Any]) -> Any:
    data = _CroppedBytes(picture.data)
    data.crop = {_CROPS[key]: f"{one.value}f" for key, one in properties.items() if key in _CROPS and one.value < 2**31}
    return replace(picture, data=data) if data.crop else picture


def _write_cropped(write: Callable[..., None], parent: Element, item: Any, **options: Any) -> None:
    """`item` is a picture, or an object with a picture as its `preview`."""
    write(parent, item, **options)
    if (picture := getattr(item, "preview", item)) and isinstance(picture.data, _CroppedBytes):
        *_earlier, image = parent.iterfind(".//{*}blip" if picture is item else ".//{*}imagedata")
        image.attrib |= picture.data.crop


def _read_with_groups(
    read: Callable[..., Any], grouped: dict[int, list[Any]], anchors: Any, shapes: Any, **options: Any
) -> Any:
    """The library allows a position only one picture, but many shapes. So a group's go to `grouped`, by position."""
    found = read(anchors, shapes, **options)
    every = list(found.pictures)
    for shape in (each for each in shapes.images_by_shape_id if each not in anchors):
        if anchor := floating_shapes._resolve_grouped_anchor(shape, anchors, shapes.child_anchor_at):
            numbered = options | {"first_picture_id": options["first_picture_id"] + len(every)}
            for picture in read({shape: anchor}, shapes, **numbered).pictures:
                every.append(picture)
                grouped[picture.anchor_cp].append(picture)
    return replace(found, pictures=tuple(every))


def _read_shapes(read: Callable[..., Any], grouped: dict[int, list[Any]], *arguments: Any, **options: Any) -> Any:
    found = read(*arguments, **options)
    with_pictures = {at: (*found.shapes_at(at), *each) for at, each in grouped.items()}
    return replace(found, by_anchor_cp={**(found.by_anchor_cp or {}), **with_pictures})
