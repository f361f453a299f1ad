"""Checking a resource that came with no checksums, by loading it."""

import json
from pathlib import Path

from termsim_engine.lexicons.downloading import is_whole
from termsim_engine.lexicons.resources import CILIN_FILE, WORD_VECTORS, Resources

CILIN_FILE_SHA256 = "de0d4c74e18633cc758f3d35d9479cb63d2e80abe77f2a7f49dba30fed2a482e"


def loads(resources: Resources, name: str) -> bool:
    try:
        {"cilin": _cilin, "parser": _parser, "encoder": _encoder}[name](resources.path(name))
    except ImportError:
        raise
    except Exception:  # Each library has errors of its own for a damaged file.
        return False
    return True


def _cilin(folder: Path) -> None:
    # Any number of its lines would load.
    if not is_whole(folder / CILIN_FILE, CILIN_FILE_SHA256):
        raise ValueError(f"{CILIN_FILE} has changed")


def _parser(folder: Path) -> None:
    from termsim_engine.lexicons.vectors import WordVectors
    from termsim_engine.text.parser import Parser
    from termsim_engine.text.segmenter import Segmenter

    WordVectors(folder / WORD_VECTORS)
    Parser(folder, Segmenter(folder.parent))


def _encoder(folder: Path) -> None:
    import ctranslate2
    from tokenizers import Tokenizer

    json.loads((folder / "pooling.json").read_bytes())
    Tokenizer.from_buffer((folder / "tokenizer.json").read_bytes())
    ctranslate2.Encoder(str(folder))
