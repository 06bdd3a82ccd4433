"""Check our files against a real Label Studio, which this starts on loopback and stops again.

python eval/label_studio_check.py [--command label-studio]

It imports what `convert` and `tag` write, and reads its JSON, JSON-MIN and CSV exports again.
"""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import contextmanager, suppress
from functools import partial
from importlib.resources import files

from measure import parser, print_header, print_row, scratch

import nerclust
from nerclust import Document, Span

SAMPLE = files("nerclust.corpora") / "sample"
CONFIG = """<View><Labels name="label" toName="text">{}</Labels>
<Text name="text" value="$text"/></View>"""
USER = "check@localhost.test"
QUIET = {
    "ML_BLOCK_LOCAL_IP": "false",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
}
AWKWARD = [
    Document(
        "🙂 Ida Kern lehrt\r\nan der Uni Trier.",
        [Span(2, 10, "PER"), Span(25, 34, "ORG"), Span(29, 34, "LOC")],
    ),
    Document('Sie sagt: "Bad\nEms, ja; gern".', [Span(11, 18, "LOC")]),
    Document("Hier steht kein Name."),
    Document("Ulm hat noch niemand gesehen.", unlabelled=[(0, 29)]),
]


@contextmanager
def label_studio(command, folder):
    """Yield a function that calls its API. Its `args` are the address and the password."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, token = free.getsockname()[1], secrets.token_hex(20)
    arguments = ["start", "--no-browser", "--internal-host", "127.0.0.1", "-p", str(port)]
    arguments += ["--data-dir", folder, "--username", USER, "--password", token]
    arguments += ["--user-token", token, "--enable-legacy-api-token"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "env": os.environ | QUIET}
    with subprocess.Popen([command, *arguments], **quiet) as server:
        try:
            call = partial(request, f"http://127.0.0.1:{port}", token)
            wait_for(call, server)
            yield call
        finally:
            server.terminate()


def request(address, token, path, body=None):
    headers = {"Authorization": f"Token {token}", "Content-Type": "application/json"}
    data = None if body is None else json.dumps(body).encode()
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with opener.open(urllib.request.Request(address + path, data, headers), timeout=120) as reply:
        return reply.read()


def wait_for(call, server):
    for _ in range(600):
        with suppress(urllib.error.URLError, ConnectionError):
            call("/health")
            return
        if server.poll() is not None:
            break
        time.sleep(1)
    sys.exit("Label Studio did not start")


def new_project(call, tasks):
    labels = "".join(f'<Label value="{name}"/>' for name in ("PER", "LOC", "ORG", "MISC"))
    project = json.loads(
        call("/api/projects", {"title": "check", "label_config": CONFIG.format(labels)})
    )
    imported = call(f"/api/projects/{project['id']}/import?return_task_ids=true", tasks)
    return project["id"], json.loads(imported)


def contents(documents):
    return sorted((d.text, d.is_unlabelled, [span.key for span in d.spans]) for d in documents)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--command", default="label-studio")
    gold = [*nerclust.read_documents(SAMPLE / "test.conll"), *AWKWARD]
    with scratch() as folder, label_studio(arguments.parse_args().command, folder) as call:
        nerclust.write_documents(gold, folder / "tasks.json", format="label-studio")
        project, imported = new_project(call, json.loads((folder / "tasks.json").read_bytes()))
        # A second annotation of the first task, which must count in place of the first.
        call(f"/api/tasks/{min(imported['task_ids'])}/annotations", {"result": []})
        gold[0].spans = []
        print_header("Check", "Documents", "Spans", "As it should be")
        results = []
        for kind in "JSON", "JSON_MIN", "CSV":
            query = f"exportType={kind}&download_all_tasks=true"
            (folder / kind).write_bytes(call(f"/api/projects/{project}/export?{query}"))
            found = nerclust.read_documents(folder / kind)
            results.append(contents(found) == contents(gold))
            print_row(f"{kind} export", len(found), sum(len(d.spans) for d in found), results[-1])
        run = nerclust.train_ner(SAMPLE / "train.conll", folder / "run")
        nerclust.tag(run, folder / "JSON", folder / "tagged.json", format="label-studio")
        tasks = json.loads((folder / "tagged.json").read_bytes())
        _, imported = new_project(call, tasks)
        results.append(imported["task_count"] == imported["prediction_count"] == len(gold))
        spans = sum(len(task["predictions"][0]["result"]) for task in tasks)
        print_row("Import of `tag`'s predictions", imported["task_count"], spans, results[-1])
    sys.exit(not all(results))


if __name__ == "__main__":
    main()
