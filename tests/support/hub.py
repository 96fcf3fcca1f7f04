"""As much of the Hugging Face hub's HTTP API as it takes to list and fetch one dataset at one commit."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

DATASET = "owner/icons"
COMMIT = "c0ffee" + "0" * 34
PAGE = 2


@contextmanager
def serve_hub(files, withheld=()):
    """Yield the endpoint. Files that are `withheld` are listed, but refused."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            path, tree = unquote(url.path), f"/api/datasets/{DATASET}/tree/{COMMIT}"
            name = path.removeprefix(f"/datasets/{DATASET}/resolve/{COMMIT}/")
            if path == tree:
                start = int(url.query.removeprefix("cursor=")) if url.query.startswith("cursor=") else 0
                folders = sorted({name.rpartition("/")[0] for name in files} - {""})
                entries = [{"type": "directory", "path": name, "oid": "0"} for name in folders]
                entries += [
                    {"type": "file", "path": name, "oid": hashlib.sha1(data).hexdigest(), "size": len(data)}
                    for name, data in files.items()
                ]
                more = {"Link": f'<{endpoint}{tree}?cursor={start + PAGE}>; rel="next"'}
                self.answer(200, json.dumps(entries[start:][:PAGE]).encode(), more if entries[start + PAGE :] else {})
            elif name in withheld:
                self.answer(403, b"", {"X-Error-Code": "GatedRepo"})
            elif name in files:
                etag = hashlib.sha256(files[name]).hexdigest()
                self.answer(200, files[name], {"X-Repo-Commit": COMMIT, "ETag": f'"{etag}"'})
            else:
                self.answer(404, b"", {"X-Error-Code": "RevisionNotFound" if DATASET in path else "RepoNotFound"})

        do_HEAD = do_GET

        def answer(self, status, body, headers):
            self.send_response(status)
            for name, value in {"Content-Length": len(body), **headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        endpoint = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield endpoint
        finally:
            server.shutdown()
