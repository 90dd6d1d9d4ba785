import os
from contextlib import suppress

import pytest
from hypothesis import settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_folders(tmp_path_factory, monkeypatch):
    """No test sees the user's own downloads, preferences or unsaved work."""
    monkeypatch.setenv("LINEARLENS_CACHE", str(tmp_path_factory.mktemp("cache")))
    monkeypatch.setenv("LINEARLENS_HOME", str(tmp_path_factory.mktemp("home")))


@pytest.fixture
def make_link():
    """Make a symbolic link, or skip the test on a system that makes none."""

    def make(link, target):
        # Windows refuses without a privilege, and Wine reports success but makes nothing.
        with suppress(OSError):
            link.symlink_to(target)
        if not link.is_symlink():
            pytest.skip("This system does not allow symbolic links.")

    return make
