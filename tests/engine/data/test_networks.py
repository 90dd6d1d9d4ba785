import threading

import pytest
from huggingface_hub.errors import LocalEntryNotFoundError

from linearlens.engine import LensError
from linearlens.engine.common.progress import Cancelled
from linearlens.engine.data import (
    NoNetwork,
    WeightsMissing,
    cache_folder,
    download,
    is_available,
    remember_copy,
)
from linearlens.engine.data.networks import read_weights_file
from tests import tiny_network


@pytest.fixture(autouse=True)
def client(private_folders):
    with tiny_network.published() as mock:
        yield mock


def test_the_weights_are_fetched_once_by_name_and_revision(client):
    assert not is_available("resnet18")
    download("resnet18")
    download("resnet18")
    (call,) = client.call_args_list
    assert call.args == ("timm/resnet18.a1_in1k", "model.safetensors")
    assert call.kwargs["revision"] == "491b427b45c94c7fb0e78b5474cc919aff584bbf"
    assert call.kwargs["token"] is False
    assert is_available("resnet18")
    assert read_weights_file("resnet18") == tiny_network.content()


@pytest.mark.parametrize(
    ("failure", "kind"),
    [(LocalEntryNotFoundError("offline"), NoNetwork), (RuntimeError("503"), LensError)],
)
def test_a_failed_download_offers_a_copy_and_leaves_nothing(client, failure, kind):
    client.side_effect = failure
    with pytest.raises(kind, match="open a copy"):
        download("resnet18")
    assert not list(cache_folder().iterdir())


def test_other_bytes_are_refused_from_the_hub_and_from_the_user(client, tmp_path):
    other = tmp_path / "model.safetensors"
    other.write_bytes(tiny_network.content()[:-1] + b"x")
    client.side_effect = lambda *args, **options: str(other)
    for get in (lambda: download("resnet18"), lambda: remember_copy("resnet18", other)):
        with pytest.raises(LensError, match="not the published weights"):
            get()
    with pytest.raises(LensError, match="Could not read"):
        remember_copy("resnet18", tmp_path / "nothing")
    assert not list(cache_folder().iterdir())


def test_cancel_does_not_wait_for_the_client_and_stops_it(client):
    resume = threading.Event()
    stopped = threading.Event()

    def stall(*args, tqdm_class, **options):
        resume.wait()
        try:
            tqdm_class(total=10).update(1)
        except Cancelled:
            stopped.set()
            raise

    def cancel(fraction):
        raise Cancelled

    client.side_effect = stall
    with pytest.raises(Cancelled):
        download("resnet18", cancel)
    resume.set()
    assert stopped.wait(30)
    assert not is_available("resnet18")


@pytest.mark.parametrize("give_folder", [False, True])
def test_a_copy_may_be_taken_away_afterwards(tmp_path, give_folder):
    path = tmp_path / "model.safetensors"
    path.write_bytes(tiny_network.content())
    remember_copy("resnet18", tmp_path if give_folder else path)
    path.unlink()
    assert read_weights_file("resnet18") == tiny_network.content()


@pytest.mark.parametrize("name", ["model.safetensors", "resnet18.a1_in1k/model.safetensors"])
def test_the_bundles_data_folder_is_searched_and_checked(tmp_path, monkeypatch, name):
    monkeypatch.setenv("LINEARLENS_FOLDER", str(tmp_path))
    path = tmp_path / "data" / name
    path.parent.mkdir(parents=True)
    path.write_bytes(tiny_network.content())
    assert read_weights_file("resnet18") == tiny_network.content()
    path.write_bytes(tiny_network.content()[::-1])
    with pytest.raises(WeightsMissing, match="damaged"):
        read_weights_file("resnet18")
    download("resnet18")
    assert read_weights_file("resnet18") == tiny_network.content()
