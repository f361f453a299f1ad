"""Keep the Chinese catalogues in step with the code: `python scripts/messages.py [AREA ...]`.

An area is a package of `grading_site` with its folder under `templates/`; `site` is all the rest.
This extracts each area's messages into its `.po` file, compiles the `.mo` file, and lists what is left to translate.
"""

import io
import sys
from collections.abc import Iterator
from pathlib import Path

import django
from babel.messages import Catalog
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import templatize

ROOT = Path(__file__).resolve().parent.parent
SITE = ROOT / "grading_site"
KEYWORDS = {
    **DEFAULT_KEYWORDS,
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
}


def packages() -> list[str]:
    return sorted(path.parent.name for path in SITE.glob("*/__init__.py"))


def sources(area: str) -> list[Path]:
    if area != "site":
        return sorted([*(SITE / area).rglob("*.py"), *(ROOT / "templates" / area).rglob("*.html")])
    claimed = {path for package in packages() for path in sources(package)}
    return sorted({*SITE.rglob("*.py"), *(ROOT / "templates").rglob("*.html")} - claimed)


def catalogue_path(area: str) -> Path:
    return (SITE if area == "site" else SITE / area) / "locale" / "zh_Hans" / "LC_MESSAGES" / "django.po"


def messages_in(path: Path) -> Iterator[tuple[str | tuple[str, ...], str | None]]:
    text = path.read_text("utf-8")
    if path.suffix == ".html":
        # Django turns a template into gettext calls among filler, whose indentation would upset Python's tokenizer.
        text = "\n".join(line.strip() for line in templatize(text).splitlines())
    for _line, message, _comments, context in extract("python", io.BytesIO(text.encode()), KEYWORDS):
        yield message, context


def current_catalogue(area: str) -> Catalog:
    """The area's messages as the code has them now, with the translations that its `.po` file holds."""
    path = catalogue_path(area)
    known = read_po(io.BytesIO(path.read_bytes())) if path.exists() else Catalog()
    catalogue = Catalog(locale="zh_Hans", project="Caifen", header_comment="", fuzzy=False)
    catalogue.creation_date = catalogue.revision_date = known.creation_date
    for source in sources(area):
        for message, context in messages_in(source):
            old = known.get(message, context)
            catalogue.add(message, old.string if old else "", context=context)
    return catalogue


def untranslated(catalogue: Catalog) -> list[str]:
    return [str(message.id) for message in catalogue if message.id and not any(message.string)]


def compiled(catalogue: Catalog) -> bytes:
    buffer = io.BytesIO()
    write_mo(buffer, catalogue)
    return buffer.getvalue()


def main(areas: list[str]) -> int:
    settings.configure(USE_I18N=True)
    django.setup()
    missing = 0
    for area in areas or ["site", *packages()]:
        catalogue, path = current_catalogue(area), catalogue_path(area)
        if not len(catalogue):
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            write_po(file, catalogue, width=0, no_location=True)
        path.with_suffix(".mo").write_bytes(compiled(catalogue))
        for message in untranslated(catalogue):
            missing += 1
            print(f"{area}: {message}")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
