import hashlib
import socket
import ssl
import sys
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import urlsplit

import numpy as np
import pytest

from linearlens.engine.common.errors import LensError
from linearlens.engine.common.progress import Cancelled
from linearlens.engine.data import (
    BUILTINS,
    NoNetwork,
    NotDownloaded,
    download,
    is_available,
    load_dataset,
    transfer,
)
from linearlens.engine.data.catalog import Remote
from tests.engine.data import samples

ARCHIVE = samples.tarred(samples.cifar("10-py"))


CUT = len(ARCHIVE) * 96 // 100


class Handler(BaseHTTPRequestHandler):
    """The first folder of the path says how to behave. It is also a proxy that refuses all."""

    def do_GET(self):
        if self.path.startswith("http"):
            return self.do_CONNECT()
        kind = self.path.split("/")[1]
        if kind == "script":
            kind = self.server.script.pop(0)
        self.server.asked.append(kind)
        if kind == "drop":
            return None
        if kind == "busy":
            return self.send_error(503)
        start = int(self.headers.get("Range", "bytes=0-")[len("bytes=") : -1])
        self.server.starts.append(start)
        bodies = {"page": b"<html>Sorry</html>", "wrong": ARCHIVE[::-1], "redirect": b""}
        body = (bodies | {"long": ARCHIVE * 2}).get(kind, ARCHIVE)
        resumes = start and kind in ("good", "flaky", "unsized")
        self.send_response({"redirect": 302, "missing": 404}.get(kind, 206 if resumes else 200))
        self.send_header("Location", "/good/c.tar.gz")
        if resumes:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
            body = body[start:]
        if kind == "chunks":
            self.send_header("Transfer-Encoding", "chunked")
            pieces = [body[i : i + 8] for i in range(0, len(body), 8)]
            body = b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in (*pieces, b""))
        elif kind != "unsized":
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        part = len(ARCHIVE) // 3 + 1
        with suppress(ConnectionError):
            self.wfile.write(body[: {"cut": CUT, "flaky": part, "unsized": part}.get(kind)])
        return None

    def do_CONNECT(self):
        self.send_error(self.server.refusal)

    def log_message(self, *arguments):
        pass


@contextmanager
def running(tls=None):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.starts = [], []
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.shutdown()
            thread.join()


def point_at(monkeypatch, *urls):
    remote = Remote("c.tar.gz", urls, len(ARCHIVE), hashlib.sha256(ARCHIVE).hexdigest())
    monkeypatch.setitem(BUILTINS, "cifar10", replace(BUILTINS["cifar10"], remotes=(remote,)))


@pytest.fixture
def serve(monkeypatch):
    """Points `cifar10` at sources on loopback, and returns the list of requests that arrive."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # The archive is tiny, and a cut loses the chunk that it falls in.
    monkeypatch.setattr("linearlens.engine.data.transfer.CHUNK_BYTES", len(ARCHIVE) // 100)
    monkeypatch.setattr(transfer, "RETRY_SECONDS", (0, 0))
    # A port that is bound, but not listening, refuses connections.
    with running() as server, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))

        def use(*kinds):
            ports = {"refused": use.closed_port}
            urls = (f"http://127.0.0.1:{ports.get(k, server.server_port)}/{k}/" for k in kinds)
            point_at(monkeypatch, *urls)
            return server.asked

        use.server, use.closed_port = server, closed.getsockname()[1]
        yield use


@pytest.mark.parametrize(
    "first", ["good", "redirect", "page", "missing", "cut", "wrong", "long", "refused"]
)
def test_a_download_then_works_offline(serve, cache, first):
    asked, fractions = serve(first, "good"), []
    download("cifar10", fractions.append)
    assert (min(fractions), fractions[-1]) == (0, 1)
    asked.clear()
    download("cifar10")
    data = load_dataset("cifar10")
    assert (asked, data.builtin, data.class_names) == ([], "cifar10", samples.NAMES)
    np.testing.assert_array_equal(data.test.x, samples.TEST)
    assert [path.name for path in cache.iterdir()] == ["cifar10.npz"]


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("page", "error page"),
        ("missing", "404"),
        ("long", "checksum"),
        ("wrong", "checksum"),
        ("refused", "no network"),
    ],
)
def test_a_failure_names_its_cause_and_leaves_nothing(serve, cache, kind, cause):
    serve(kind, "refused")
    with pytest.raises(LensError, match=cause) as caught:
        download("cifar10")
    assert isinstance(caught.value, NoNetwork) == (kind == "refused")
    assert not is_available("cifar10")
    assert not list(cache.iterdir())


@pytest.mark.parametrize("after", [0.1, 0.92, 0.999])
def test_cancelling_leaves_nothing(serve, cache, after):
    def cancel(fraction):
        if fraction > after:
            raise Cancelled

    asked = serve("good", "good")
    with pytest.raises(Cancelled):
        download("cifar10", cancel)
    assert asked == ["good"]
    assert not list(cache.iterdir())


def test_a_damaged_cache_is_fetched_again_only_on_request(serve, cache):
    asked = serve("good")
    (cache / "cifar10.npz").write_bytes(b"PK")
    with pytest.raises(NotDownloaded, match="damaged"):
        load_dataset("cifar10")
    assert not asked
    download("cifar10")
    assert len(load_dataset("cifar10").test) == 6


@pytest.mark.parametrize("kind", ["chunks", "flaky", "unsized"])
def test_a_file_that_comes_in_pieces_is_put_together(serve, kind):
    serve(kind)
    fractions = []
    download("cifar10", fractions.append)
    assert fractions == sorted(fractions)
    assert len(serve.server.starts) == len(set(serve.server.starts))
    np.testing.assert_array_equal(load_dataset("cifar10").test.x, samples.TEST)


@pytest.mark.parametrize("between", ["page", "missing", "wrong", "refused"])
def test_a_cut_is_resumed_later_whatever_came_between(serve, cache, between):
    serve("cut")
    with pytest.raises(LensError, match=r"part-way.*resume"):
        download("cifar10")
    assert not is_available("cifar10")
    serve(between, "good")
    download("cifar10")
    assert 0.9 * len(ARCHIVE) < serve.server.starts[-1] <= CUT
    assert [path.name for path in cache.iterdir()] == ["cifar10.npz"]


@pytest.mark.parametrize(
    ("script", "waits"),
    [
        ("busy busy good", [1, 2]),
        ("flaky drop drop good", [1, 2]),
        ("flaky drop busy flaky drop good", [1, 2, 1]),
    ],
)
def test_a_passing_fault_is_waited_out(serve, monkeypatch, script, waits):
    waited = []
    monkeypatch.setattr(transfer, "RETRY_SECONDS", (1, 2))
    monkeypatch.setattr(transfer, "_wait", lambda seconds, *_: waited.append(seconds))
    serve.server.script = script.split()
    asked = serve("script")
    download("cifar10")
    assert (asked, waited) == (script.split(), waits)
    np.testing.assert_array_equal(load_dataset("cifar10").test.x, samples.TEST)


@pytest.mark.parametrize(("kind", "tries"), [("busy", 3), ("missing", 1), ("drop", 1)])
def test_only_a_source_that_may_recover_is_tried_again(serve, kind, tries):
    asked = serve(kind, "good")
    download("cifar10")
    assert asked == [kind] * tries + ["good"]


def test_a_wait_can_be_cancelled(serve, monkeypatch):
    def cancel(_):
        if asked:
            raise Cancelled

    monkeypatch.setattr(transfer, "RETRY_SECONDS", (3600,))
    asked = serve("busy")
    with pytest.raises(Cancelled):
        download("cifar10", cancel)
    assert asked == ["busy"]


@pytest.mark.parametrize("size", [100, len(ARCHIVE), 2 * len(ARCHIVE)])
def test_a_damaged_part_is_fetched_afresh(serve, cache, size):
    (cache / "cifar10.unfinished").mkdir()
    (cache / "cifar10.unfinished" / "c.tar.gz").write_bytes(bytes(size))
    serve("good")
    download("cifar10")
    assert len(load_dataset("cifar10").test) == 6


def test_a_download_that_another_window_finishes_first_succeeds(serve, cache):
    def other_window(fraction):
        if fraction >= 0.9 and not is_available("cifar10"):
            download("cifar10")

    serve("good")
    download("cifar10", other_window)
    assert [path.name for path in cache.iterdir()] == ["cifar10.npz"]


@pytest.mark.parametrize(
    ("scheme", "proxy", "cause"),
    [
        ("https", 407, "proxy that wants a user name"),
        ("http", 407, "proxy that wants a user name"),
        ("https", 403, "proxy that answered with error 403"),
        ("https", "http", "proxy that could not be reached"),
        ("https", "socks5", "SOCKS proxy"),
    ],
)
def test_a_proxy_is_named_as_the_cause(serve, monkeypatch, scheme, proxy, cause):
    serve.server.refusal = proxy
    point_at(monkeypatch, f"{scheme}://127.0.0.1:{serve.closed_port}/good/")
    answers = isinstance(proxy, int)
    kind, port = ("http", serve.server.server_port) if answers else (proxy, serve.closed_port)
    monkeypatch.setenv("no_proxy", "")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv(f"{scheme}_proxy", f"{kind}://ada:secret@127.0.0.1:{port}")
    with pytest.raises(LensError, match=cause) as caught:
        download("cifar10")
    assert not isinstance(caught.value, NoNetwork)
    assert "secret" not in str(caught.value)


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere no variable names the store.")
def test_a_certificate_is_trusted_if_the_system_trusts_it(monkeypatch, tmp_path):
    import trustme

    campus, tls = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    campus.issue_cert("127.0.0.1").configure_cert(tls)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with running(tls) as server:
        point_at(monkeypatch, f"https://127.0.0.1:{server.server_port}/good/")
        with pytest.raises(LensError, match="not trusted"):
            download("cifar10")
        campus.cert_pem.write_to_path(tmp_path / "store.pem")
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "store.pem"))
        download("cifar10")
    assert is_available("cifar10")


def test_fashion_has_a_second_host():
    for remote in BUILTINS["fashion-full"].remotes:
        assert len({urlsplit(folder).hostname for folder in remote.folders}) == 2
