"""As much of a Weights & Biases server as its client needs to log one run and resume it."""

import gzip
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PROJECT = {"id": "1", "name": "abupt", "entity": {"id": "1", "name": "team"}}


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.names, self.config, self.files = 0, set(), {}, set()
        self.lines, self.summary = [], "{}"

    @property
    def history(self):
        return [json.loads(line) for line in self.lines]

    def answer(self, query, variables):
        if "RunResumeStatus" in query:
            return {"model": PROJECT | {"bucket": self._status() if self.names else None}}
        if "upsertBucket" in query:
            self.names.add(variables["name"])
            self.config |= json.loads(variables.get("config") or "{}")
            return {"upsertBucket": {"bucket": {"id": "1", "name": variables["name"], "project": PROJECT}}}
        if "createRunFiles" in query:
            files = [{"name": name, "uploadUrl": f"{self.url}/{name}"} for name in variables["files"]]
            return {"createRunFiles": {"runID": "1", "uploadHeaders": [], "files": files}}
        return {}

    def _status(self):
        counts = {"historyLineCount": len(self.lines), "eventsLineCount": 0, "logLineCount": 0}
        tails = {"historyTail": json.dumps(self.lines[-1:]), "eventsTail": "[]", "summaryMetrics": self.summary}
        return {"id": "1", "config": json.dumps(self.config), "wandbConfig": '{"t": {}}'} | counts | tails


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self._read()
        request = json.loads(gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body)
        if chunk := request.get("files", {}).get("wandb-history.jsonl"):
            self.server.lines[chunk["offset"] :] = chunk["content"]
        if chunk := request.get("files", {}).get("wandb-summary.json"):
            self.server.summary = chunk["content"][-1]
        self._reply({"data": self.server.answer(request.get("query", ""), request.get("variables"))})

    def do_PUT(self):
        self._read()
        self.server.files.add(self.path)
        self._reply({})

    def _read(self):
        self.server.requests += 1
        return self.rfile.read(int(self.headers["Content-Length"] or 0))

    def _reply(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass
