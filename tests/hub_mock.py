"""A Hugging Face Hub on the loopback address, which serves folders to the real client."""

import hashlib
import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import httpx2
import pytest
from huggingface_hub import constants

from data_pipelines import hub

TOKEN = "hf_approved"
UNAPPROVED = "hf_unapproved"
PAGE = 7  # entries of a listing
LARGE = 2000  # bytes from which a file goes by its SHA-256
ROUTE = re.compile(
    r"/(?:api/)?(?:models/)?((?:datasets/)?[^/]+/[^/]+)(?:/(auth-check|revision|tree|resolve)/?([^/]*)/?(.*))?"
)


class Hub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.repos = {}  # by name, each commit's files, with the latest under "main" as well
        self.gated = False
        self.requests = []
        self.downloads = []  # the paths whose content was asked for
        self.on_download = lambda path, content: content  # may return other bytes, or a status

    def publish(self, repo, folder, kind="dataset"):
        """Commit what `folder` holds now to a "dataset" or "model" repository, and return the commit."""
        paths = sorted(path for path in folder.rglob("*") if path.is_file())
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        commit = hashlib.sha1(repr([(path, _blob_id(content)) for path, content in files.items()]).encode()).hexdigest()
        commits = self.repos.setdefault(f"datasets/{repo}" if kind == "dataset" else repo, {})
        commits[commit] = commits["main"] = commit, files
        return commit

    def handle_error(self, request, address):
        """A killed client is no error."""


@contextmanager
def serve(home):
    """Point this process and its children at a new Hub, with `home` for the client's cache, and log in."""
    with Hub() as server, pytest.MonkeyPatch.context() as patch:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for name in ("HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN_PATH", "HUGGING_FACE_HUB_TOKEN"):
            patch.delenv(name, raising=False)
        for name, value in {"HF_ENDPOINT": server.url, "HF_HOME": str(home), "HF_TOKEN": TOKEN}.items():
            patch.setenv(name, value)
        patch.delenv("HF_HUB_ETAG_TIMEOUT", raising=False)
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr(httpx2.HTTPTransport, "handle_request", _on_loopback_only)
        # The client read the variables when it was imported.
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        patch.setattr(constants, "ENDPOINT", server.url)
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", constants.DEFAULT_ETAG_TIMEOUT)
        for name in ("HF_HUB_CACHE", "HF_TOKEN_PATH", "AGENT_HARNESSES_PATH"):
            patch.setattr(constants, name, str(home / name.lower()))
        patch.setattr(hub, "WAITS", (0, 0))
        try:
            yield server
        finally:
            server.shutdown()


def _on_loopback_only(transport, request, handle=httpx2.HTTPTransport.handle_request):
    if request.url.host != "127.0.0.1":
        pytest.fail(f"{request.url} is not the mock")
    return handle(transport, request)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.requests.append(url.path)
        route = ROUTE.fullmatch(unquote(url.path))
        if not route or route[1] not in self.server.repos:
            return self._fail(404, "RepoNotFound")
        repo, action, revision, path = route.groups()
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.server.gated and action in ("auth-check", "resolve") and token != TOKEN:
            return self._fail(403 if token == UNAPPROVED else 401, "GatedRepo")
        if (revision or "main") not in self.server.repos[repo]:
            return self._fail(404, "RevisionNotFound")
        commit, files = self.server.repos[repo][revision or "main"]
        if action == "resolve":
            return self._file(commit, files, path)
        if action == "tree":
            return self._tree(url, files)
        return self._send(200, json.dumps({"id": repo.removeprefix("datasets/"), "sha": commit}).encode())

    do_HEAD = do_GET

    def _tree(self, url, files):
        start = int(parse_qs(url.query).get("cursor", [0])[0])
        entries = []
        for path, content in list(files.items())[start : start + PAGE]:
            entries.append({"type": "file", "path": path, "size": len(content), "oid": _blob_id(content)})
            if len(content) >= LARGE:
                lfs = {"oid": hashlib.sha256(content).hexdigest(), "size": len(content), "pointerSize": 130}
                entries[-1] |= {"oid": _blob_id(b"a pointer"), "lfs": lfs}
        link = {"Link": f'<{self.server.url}{url.path}?cursor={start + PAGE}>; rel="next"'}
        self._send(200, json.dumps(entries).encode(), link if start + PAGE < len(files) else {})

    def _file(self, commit, files, path):
        if path not in files:
            return self._fail(404, "EntryNotFound")
        content = files[path]
        headers = {"X-Repo-Commit": commit, "ETag": f'"{_blob_id(content)}"'}
        if self.command == "GET":
            self.server.downloads.append(path)
            content = self.server.on_download(path, content)
        return self._send(content, b"") if isinstance(content, int) else self._send(200, content, headers)

    def _fail(self, status, code):
        self._send(status, b"{}", {"X-Error-Code": code})

    def _send(self, status, body, headers=None):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass


def _blob_id(content):
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content)).hexdigest()
