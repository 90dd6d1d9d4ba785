from linearlens.engine.storage.migrations import migrated


def version_2(kind, view):
    return {"version": 2, "timelines": [{"experiments": [{"kind": kind}]}], "view": view}


def test_a_saved_sweep_keeps_the_length_that_was_then_the_default():
    view = {"options": {"sweep": {"steps": 20}, "curve": {"log": False}}}
    options = migrated(version_2("sweep", view), ())["view"]["options"]
    assert options == {"sweep": {"epochs": 10, "steps": 20}, "curve": {"log": False}}


def test_a_run_with_no_sweep_takes_the_new_default():
    assert migrated(version_2("search", {}), ())["view"] == {}
