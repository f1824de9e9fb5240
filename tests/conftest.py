import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def reference_data():
    folder = Path(os.environ.get("INTERPLAY_DATA", ROOT.parent / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip("the reference data is absent: set INTERPLAY_DATA to its folder")
    return folder


@pytest.fixture(scope="session")
def missing_tool():
    """Call with what to install. It skips, unless the tools were promised, as .ci/run does."""
    return pytest.fail if os.environ.get("INTERPLAY_REQUIRE_TOOLS") else pytest.skip
