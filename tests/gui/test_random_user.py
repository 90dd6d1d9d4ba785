import pytest

from tests.gui.random_user import RandomUser


def test_a_random_user_meets_no_fault(tmp_path):
    user = RandomUser(0, tmp_path)
    assert user.act(300) == []
    assert user.checks > 0


def test_the_random_user_notices_a_panel_that_falls_behind(tmp_path, monkeypatch):
    user = RandomUser(0, tmp_path)
    monkeypatch.setattr(user.window.stage.panels["scores"], "draw", lambda moment: None)
    user.window.session.step(3)
    try:
        with pytest.raises(AssertionError, match="Not equal to tolerance"):
            user.check()
    finally:
        user.window.close()
