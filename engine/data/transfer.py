"""Downloads one file over HTTP, resuming after interruptions and checking its hash."""

import hashlib
import re
import ssl
import time
import uuid
from pathlib import Path
from typing import Any

import requests
import truststore
from requests.adapters import HTTPAdapter

from linearlens.engine.common.progress import Progress
from linearlens.engine.data.catalog import Remote

TIMEOUT_SECONDS = 15
CHUNK_BYTES = 1 << 14
# The waits between retries. The sequence starts again whenever more of the file arrives.
RETRY_SECONDS = (1, 2, 4, 8)
POLL_SECONDS = 0.05

UNREACHABLE = "could not be reached"
_CUT = "stopped part-way"
_SLOW = "did not answer in time"
_BUSY = {f"answered with error {status}" for status in (429, 500, 502, 503, 504)}
_WRONG_FILE = "sent an error page or another file (wrong checksum)"
_PROXY_LOGIN = (
    "is behind a proxy that wants a user name and password (error 407): "
    "put them in the proxy's address, as in HTTPS_PROXY=http://NAME:PASSWORD@HOST:PORT"
)


class SourceFailed(Exception):
    """The error when one download source fails. Its text is written to follow the host's name."""


class _SystemTrust(HTTPAdapter):
    """An adapter that trusts the operating system's certificates.

    A campus network that inspects HTTPS installs its own certificate there.
    """

    def build_connection_pool_key_attributes(self, *given: Any, **named: Any) -> tuple[Any, Any]:
        host, pool = super().build_connection_pool_key_attributes(*given, **named)
        return host, {**pool, "ssl_context": truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)}


def is_intact(path: Path, remote: Remote) -> bool:
    if _size(path) != remote.size:
        return False
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == remote.sha256


def fetch(url: str, remote: Remote, path: Path, progress: Progress) -> None:
    """Download the rest of the file at `path`.

    After a failure, the file keeps whatever is worth resuming from.
    """
    may_restart = True
    has_answered = False
    waits = iter(RETRY_SECONDS)
    with requests.Session() as session:
        session.mount("https://", _SystemTrust())
        while True:
            had = _size(path)
            try:
                _attempt(session, url, remote, path, progress)
                return
            except SourceFailed as failure:
                cause = str(failure)
                has_answered |= cause == _CUT or cause in _BUSY
                # Retry only if the server has answered, so that being offline is reported at once.
                is_temporary = has_answered and cause in {_CUT, _SLOW, UNREACHABLE, *_BUSY}
                if cause == _CUT and _size(path) > had:
                    waits = iter(RETRY_SECONDS)
                elif had and may_restart and not path.exists():
                    # The bad bytes may have been in the partial file, now deleted. Start over once.
                    may_restart = False
                elif is_temporary and (seconds := next(waits, None)) is not None:
                    _wait(seconds, progress, _size(path) / remote.size)
                else:
                    raise


def _wait(seconds: float, progress: Progress, fraction: float) -> None:
    """Sleep, but keep calling `progress` so that the user can cancel."""
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        progress(fraction)
        time.sleep(POLL_SECONDS)


def _attempt(
    session: requests.Session, url: str, remote: Remote, path: Path, progress: Progress
) -> None:
    if _size(path) >= remote.size:
        path.unlink()
    had = _size(path)
    progress(had / remote.size)
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={had}-"} if had else {})
    try:
        response = session.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise SourceFailed(_cause(error)) from error
    with response:
        if not response.ok:
            status = response.status_code
            raise SourceFailed(_PROXY_LOGIN if status == 407 else f"answered with error {status}")
        # A response that does not resume the file may be a login page, so it must not overwrite the
        # partial download.
        resumes = response.headers.get("Content-Range", "").startswith(f"bytes {had}-")
        # The name is unique, since Windows cannot move a file that another window has open.
        target = path if resumes else path.with_name(f".{uuid.uuid4().hex}.new")
        try:
            ended = _receive(response, target, had if resumes else 0, remote.size, progress)
            if _size(target) < remote.size and (resumes or not ended):
                if _size(target) > _size(path):
                    target.replace(path)
                raise SourceFailed(_CUT)
            if not is_intact(target, remote):
                target.unlink()
                raise SourceFailed(_WRONG_FILE)
            target.replace(path)
        finally:
            if not resumes:
                target.unlink(missing_ok=True)


def _receive(
    response: requests.Response, path: Path, start: int, size: int, progress: Progress
) -> bool:
    """Write the body at offset `start`, stopping once past `size`. False if it was cut off."""
    # Seek instead of appending, so that two windows fetching one file write the same bytes to the
    # same places.
    with path.open("r+b" if start else "wb") as file:
        file.seek(start)
        try:
            for chunk in response.iter_content(CHUNK_BYTES):
                file.write(chunk)
                if file.tell() > size:
                    break
                progress(file.tell() / size)
        except requests.RequestException:
            return False
    # Without a stated length, a dropped connection looks like the end of the body. Assume that it
    # was dropped, unless the body is text, such as an error page.
    has_end = "Content-Length" in response.headers or "Transfer-Encoding" in response.headers
    return has_end or response.headers.get("Content-Type", "").startswith("text/")


def _proxy_cause(error: requests.RequestException) -> str:
    refusal = re.search(r"Tunnel connection failed: (\d{3})", str(error))
    if not refusal:
        return "is behind a proxy that could not be reached"
    if refusal[1] == "407":
        return _PROXY_LOGIN
    return f"is behind a proxy that answered with error {refusal[1]}"


def _cause(error: requests.RequestException) -> str:
    """Why a request failed.

    The error's own text is never used, as it can hold a proxy's password.
    """
    match error:
        case requests.exceptions.ProxyError():
            return _proxy_cause(error)
        case requests.exceptions.InvalidSchema() if "SOCKS" in str(error):
            return "is behind a SOCKS proxy, which needs the package PySocks"
        case requests.exceptions.InvalidURL():
            return "is behind a proxy or a redirect whose address is not valid"
        case requests.exceptions.SSLError() if "CertVerification" in str(error):
            return "has a certificate that is not trusted"
        case requests.exceptions.SSLError():
            return "could not set up a secure connection"
        case requests.ReadTimeout():
            return _SLOW
        case requests.ConnectionError():
            return UNREACHABLE
        case requests.TooManyRedirects():
            return "redirects without end"
    return "gave an answer that could not be read"


def _size(path: Path) -> int:
    return path.stat().st_size if path.exists() else 0
