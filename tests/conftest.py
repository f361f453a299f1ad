import os
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

if (SHARED / "lexicons").is_dir():
    os.environ.setdefault("CAIFEN_HOWNET", str(SHARED / "lexicons"))


@pytest.fixture(scope="session")
def shared():
    """Benchmarks, samples and published values whose licences keep them out of the repository."""
    if not SHARED.is_dir():
        pytest.skip("needs the reference data in a folder named shared beside the checkout")
    return SHARED
