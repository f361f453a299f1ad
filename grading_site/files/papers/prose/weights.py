"""The weights of the evidence for one reading against another, from weights.toml."""

import tomllib
from importlib.resources import files

_TABLES = tomllib.loads(files(__package__).joinpath("weights.toml").read_text("utf-8"))
CUES: dict[str, dict[str, float]] = _TABLES["cues"]
AFTER: dict[str, dict[str, float]] = _TABLES["after"]
WEIGHTS: dict[str, float] = _TABLES["weights"]


def weigh(**evidence: object) -> float:
    """The sum of the weights that are named with something true."""
    return sum([WEIGHTS[name] for name, holds in evidence.items() if holds])
