"""Real servers on loopback."""

import base64
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace

import pytest

import nerclust
from nerclust.serving import guard
from tests.helpers import entities, records, write, write_lines

TEXTS = [
    {"id": "a", "text": "🙂 Er wohnt in Hamburg.\r\nSchreib an ida@example.org!", "year": 1999},
    {"text": ""},
    {"id": 3, "text": "Anna wohnt in <b>Berlin</b>.", "entities": "ignored"},
]
CONFIG = """<View><Text name="title" value="$title"/><Text name="body" value="$content"/>
<Labels name="where" toName="body"><Label value="Place" predicted_values="LOC"/></Labels>
<Labels name="what" toName="body"><Label value="A dish" alias="FOOD"/></Labels></View>"""


class Server:
    def __init__(self, process):
        self.process = process
        lines = (re.search(r"http://127.0.0.1:(\d+)", line) for line in process.stderr)
        self.port = int(next(filter(None, lines))[1])

    def __call__(self, path, body=None, **headers):
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=300)) as connection:
            connection.request("GET" if body is None else "POST", path, data, headers)
            reply = connection.getresponse()
            return reply.status, json.loads(reply.read())

    def begin(self, length, path="/tag"):
        """A request whose body has not been sent yet."""
        connection = socket.create_connection(("127.0.0.1", self.port))
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
        connection.sendall(head.encode())
        return connection

    def version_after(self, old):
        while (version := self("/setup", {})[1]["model_version"]) == old:
            time.sleep(0.05)
        return version


@contextmanager
def serving(run, *flags, **environment):
    arguments = [sys.executable, "-m", "nerclust", "serve", run.path, "--port", "0", *flags]
    variables = os.environ | environment
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, env=variables) as process:
        try:
            yield Server(process)
        finally:
            process.kill()


@pytest.fixture(scope="module")
def server(run):
    with serving(run, "--allow-host", "Tagger.test") as server:
        yield server


def submitted(number, text, *spans, action="ANNOTATION_CREATED", **keys):
    result = [
        {"to_name": "body", "value": {"start": start, "end": end, "labels": [label]}}
        for start, end, label in spans
    ]
    return {
        "action": action,
        "project": {"id": 1, "label_config": CONFIG},
        "task": {"id": number, "data": {"title": "Ulm", "content": text}},
        "annotation": {"id": number, "result": result, **keys},
    }


def predicted(server, text):
    body = {"tasks": [{"data": {"title": "Ulm", "content": text}}], "label_config": CONFIG}
    return server("/predict", body)[1]["results"][0]


def test_the_answers_are_those_of_tag_and_redact(server, run, command):
    write_lines("texts.jsonl", map(json.dumps, TEXTS))
    for name, flags in ("tag", ["--format", "spans"]), ("redact", []):
        expected = records(command(name, run.path, "texts.jsonl", "-o", "-", *flags).out)
        assert server(f"/{name}", {"documents": TEXTS}) == (200, {"documents": expected})
    assert "[EMAIL-1]" in expected[0]["text"]
    assert server("/tag", b'\xef\xbb\xbf{"documents": []}') == (200, {"documents": []})
    assert {"/tag", "/redact", "/predict"} <= {*server("/openapi.json")[1]["paths"]}


def test_requests_at_once_get_their_own_answers(server):
    bodies = [
        {"documents": [{"id": n, "text": "Er wohnt in Hamburg. " * n}] * n} for n in range(20)
    ]
    with ThreadPoolExecutor(20) as pool:
        together = list(pool.map(lambda body: server("/tag", body), bodies))
    assert together == [server("/tag", body) for body in bodies]


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/tag", b'{"documents": [', 400, "line 1 column 15"),
        ("/tag", b"", 400, "not JSON"),
        ("/tag", '{"documents": [{"text": "Köln"}]}'.encode("latin-1"), 400, "UTF-8"),
        ("/tag", b'{"documents": [{"text": "\\ud83d"}]}', 400, "not JSON"),
        ("/tag", b"[" * 10_000, 400, "recursion"),
        ("/tag", {"text": "Secret"}, 422, "documents: Field required"),
        ("/tag", {"documents": [{"text": ["Secret"]}]}, 422, "documents.0.text"),
        ("/tag", {"documents": [{"text": "a", "unlabelled": [5]}]}, 422, "unlabelled"),
        ("/redact", {"documents": [{"text": "Secret " * 200_000}]}, 413, "1000000"),
        ("/redact", {"documents": [{"text": ""}] * 10_001}, 413, "10000"),
        ("/predict", b'{"tasks": [', 422, "JSON"),
        ("/predict", b"[" * 100_000, 400, "parsing"),
        ("/predict", {"tasks": [{"data": {"other": "Secret"}}]}, 422, "'text'"),
        ("/predict", {"tasks": [{"data": {"text": "/data/upload/1/a.txt"}}]}, 422, "address"),
        ("/setup", {"schema": "<View>"}, 422, "not XML"),
        ("/setup", {"schema": "<View/>"}, 422, "--print-config"),
        ("/setup", {"schema": "<!DOCTYPE a><a/>"}, 422, "DOCTYPE"),
        ("/setup", {"schema": CONFIG.replace("LOC", "X")}, 422, "predicted_values"),
        ("/setup", {"schema": CONFIG.replace('"$content"', '"$a" valueType="url"')}, 422, "fetch"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_request_is_told_the_cause_and_not_its_text(server, path, body, status, cause):
    code, reply = server(path, body)
    assert (code, cause in reply["detail"], "Secret" in reply["detail"]) == (status, True, False)


def test_other_names_and_other_sites_pages_are_refused(server):
    here = f"127.0.0.1:{server.port}"
    for host in here, "localhost", "[::1]:80", "tagger.test:8000":
        assert server("/health", Host=host)[0] == 200
    for host in "elsewhere.test", "127.0.0.1.elsewhere.test", "192.0.2.1", "[", "":
        assert server("/health", Host=host)[0] == 403
    for origin, status in (f"http://{here}", 200), ("http://elsewhere.test", 403), ("null", 403):
        assert server("/tag", {"documents": []}, Origin=origin)[0] == status


@pytest.mark.parametrize(
    ("host", "origin", "site", "status"),
    [
        ("127.0.0.1:8000", "https://proxy.test", "same-origin", 200),
        ("127.0.0.1:8000", "https://tagger.test", None, 200),
        ("tagger.test", "https://tagger.test:8443", None, 200),
        ("tagger.test:443", "https://tagger.test", None, 200),
        ("127.0.0.1:8000", "https://proxy.test", None, 403),
        ("127.0.0.1:8000", "https://proxy.test", "cross-site", 403),
        ("tagger.test", "https://tagger.test:8443", "same-site", 403),
        ("tagger.test:8000", "http://tagger.test:8080", None, 403),
        ("tagger.test", "https://tagger.test.elsewhere.test", None, 403),
        ("localhost:8000", "http://localhost", None, 403),
        ("127.0.0.1:8000", "http://localhost:8000", None, 403),
        ("rebound.test:8000", "http://rebound.test:8000", "same-origin", 403),
    ],
)
def test_behind_a_proxy_our_own_page_is_told_from_others(server, host, origin, site, status):
    headers = {"Host": host, "Origin": origin} | ({"Sec-Fetch-Site": site} if site else {})
    assert server("/tag", {"documents": []}, **headers)[0] == status


def test_too_much_is_refused_before_it_is_read(server):
    for path, most in ("/tag", guard.MAX_BODY), ("/predict", guard.MAX_WAITING_BYTES):
        with server.begin(most + 1, path) as connection:
            assert b" 413 " in connection.recv(100)
    with ExitStack() as stack:
        for _ in range(guard.MAX_WAITING):
            stack.enter_context(server.begin(10))
        assert server("/health")[0] == 200
        assert server("/tag", {"documents": []})[0] == 429
    assert server("/health")[0] == server("/tag", {"documents": []})[0] == 200


def test_a_token_is_needed_once_it_is_set_and_nothing_is_logged(run):
    token = "a-secret-of-some-length"
    basic = base64.b64encode(f"anyone:{token}".encode()).decode()
    with serving(run, NERCLUST_TOKEN=token) as server:
        given = "", "Bearer other", "Basic ?", "Bearer ü", f"Bearer {token}", f"Basic {basic}"
        codes = [server("/tag", {"documents": TEXTS}, Authorization=own)[0] for own in given]
        assert codes == [401, 401, 401, 401, 200, 200]
        assert (server("/health")[0], server("/")[0], server("/openapi.json")[0]) == (200, 401, 401)
        server.process.terminate()
        assert server.process.stderr.read() == ""


def test_it_does_not_start_unguarded_or_on_a_taken_port(command, run, server, monkeypatch):
    monkeypatch.setenv("NERCLUST_TOKEN", "short")
    refused = command("serve", "no-run", "--host", "0.0.0.0")
    assert (refused.code, "NERCLUST_TOKEN" in refused.err, "short" in refused.err) == (2, 1, 0)
    assert "another --port" in command("serve", run.path, "--port", server.port).err


def test_predictions_follow_the_projects_config(server, run, command):
    text = "Frau Anna Schmidt wohnt in Hamburg."
    prediction = predicted(server, text)
    (result,) = prediction["result"]
    assert (result["from_name"], result["to_name"]) == ("where", "body")
    assert result["value"] == {"start": 27, "end": 34, "text": "Hamburg", "labels": ["Place"]}
    (task,) = json.loads(
        command("tag", run.path, write("a.txt", text), "--format", "label-studio").out
    )
    assert prediction["score"] == task["predictions"][0]["score"]
    config = command("serve", run.path, "--print-config").out
    assert server("/setup", {"schema": config})[1]["model_version"] == prediction["model_version"]
    (own,) = server("/predict", {"tasks": [task]})[1]["results"]
    assert own["result"] == task["predictions"][0]["result"]


def test_an_odd_task_costs_the_others_nothing(server):
    text, config = "Er wohnt in Hamburg.", CONFIG.replace("$content", "$pages[0].body")
    bodies = [text, 1999, None, ["a"], "/data/upload/1/a.txt", f"\ud83d {text}", " " * 10**6 + text]
    tasks = [{"data": {"pages": [{"body": body}]}} for body in bodies]
    tasks += [{"data": {"pages": []}}, {"data": "a"}, {}, {"data": {"$undefined$": text}}]
    status, reply = server("/predict", {"tasks": tasks, "label_config": config})
    starts = [[item["value"]["start"] for item in one["result"]] for one in reply["results"]]
    assert (status, starts) == (200, [[12], [], [], [], [], [14], [10**6 + 12], [], [], [], [12]])
    assert reply["results"][2]["score"] == 1  # The lowest scores are labelled first.


def test_all_of_a_large_project_is_predicted_in_order(server):
    texts = [" " * (number % 7) + "Er wohnt in Hamburg." for number in range(10_001)]
    tasks = [{"data": {"content": text}, "meta": "." * 1000} for text in texts]
    results = server("/predict", {"tasks": tasks, "label_config": CONFIG})[1]["results"]
    starts = [one["result"][0]["value"]["start"] for one in results]
    assert starts == [text.index("Hamburg") for text in texts]
    assert server("/webhook", {"action": "TASKS_CREATED", "tasks": tasks})[0] == 200


def test_files_that_are_copied_over_a_served_run_change_nothing(run):
    """Nor does it learn anything else than `train-ner --init` does from its file."""
    copy, text = shutil.copytree(run.path, "served"), "Anna isst in Hamburg gern Grünkohl."
    body = {"documents": [{"text": text}]}

    def found():
        spans = server("/tag", body)[1]["documents"][0]["entities"]
        return [(span["start"], span["end"], span["type"], span["confidence"]) for span in spans]

    def expected(tagger):
        return [(*span.key, span.confidence) for span in tagger.entities(text)]

    with serving(SimpleNamespace(path=copy), "--learn", "labels.jsonl") as server:
        first = server.version_after(None)
        for number, file in enumerate(sorted(Path(copy).iterdir())):
            file.write_bytes(b"\1" * file.stat().st_size * (number % 2))
        assert found() == expected(run)
        server("/webhook", submitted(1, text, (26, 34, "FOOD"), ground_truth=True))
        learned = server.version_after(first)
        server("/webhook", submitted(1, text, (0, 4, "FOOD"), id=2))
        assert server.version_after(None) == learned
        assert found() == expected(nerclust.train_ner("labels.jsonl", init=run)) != expected(run)
        server("/webhook", {"action": "TASKS_DELETED", "project": {"id": 1}, "tasks": [{"id": 1}]})
        assert server.version_after(learned) == first
        assert (found(), Path("labels.jsonl").read_text()) == (expected(run), "")


def test_it_learns_from_annotations_and_goes_on_after_a_kill(run):
    texts = [f"{who} isst gern Grünkohl." for who in ("Er", "Sie", "Es", "Man")]
    with serving(run, "--learn", "labels.jsonl") as server:
        first = server.version_after(None)
        for number, text in enumerate(texts):
            event = submitted(number, text, (len(text) - 9, len(text) - 1, "FOOD"))
            assert server("/webhook", event)[0] == 200
            assert entities("labels.jsonl") == [("Grünkohl", "FOOD")] * (number + 1)
        server.version_after(first)
        with Path("labels.jsonl").open("a") as file:
            file.write('{"text": "Er wohnt in Ulm.", "entities": [[12, 15, "LOC"]]}\n')
        for event in (
            submitted(7, "In Bonn.", (0, 2, "Place")),
            submitted(7, "In Bonn.", (3, 7, "Place"), action="ANNOTATION_UPDATED"),
            submitted(8, "In Jena.", was_cancelled=True),
            {"action": "ANNOTATIONS_DELETED", "project": {"id": 1}, "annotations": [{"id": 0}]},
            {"action": "START_TRAINING"},
        ):
            assert server("/webhook", event)[0] == 200
        assert server("/webhook", submitted(9, "Kurz.", (3, 70, "Place")))[0] == 422
    assert entities("labels.jsonl") == [
        *[("Grünkohl", "FOOD")] * 3,
        ("Ulm", "LOC"),
        ("Bonn", "LOC"),
    ]
    with serving(run, "--learn", "labels.jsonl") as server:
        prediction = predicted(server, "Wer isst gern Grünkohl.")
        assert prediction["model_version"] != first
        assert [own["value"]["labels"] for own in prediction["result"]] == [["FOOD"]]
        body = {"documents": [{"text": "Frau Anna Schmidt wohnt in Hamburg."}]}
        found = server("/tag", body)[1]["documents"][0]["entities"]
        assert [entity["type"] for entity in found] == ["PER", "LOC"]


def test_rules_alone_are_served():
    names = write("names.tsv", "Ida\tPER\nUlm\tLOC\n")
    with serving(SimpleNamespace(path=f"rules:{names}"), "--types", "LOC") as server:
        body = {"documents": [{"text": "Ida in Ulm"}]}
        assert server("/redact", body)[1]["documents"][0]["text"] == "Ida in [LOC-1]"
        assert server("/tag", body)[1]["documents"][0]["entities"][0]["text"] == "Ulm"
        assert predicted(server, "Ida in Ulm")["result"][0]["value"]["labels"] == ["Place"]


def test_a_file_of_another_format_is_not_taken_to_learn_in(command, run, sample):
    nerclust.convert(sample / "test.conll", "export.jsonl", format="doccano")
    refused = command("serve", run.path, "--port", 0, "--learn", "export.jsonl")
    assert (refused.code, "export.jsonl: " in refused.err) == (1, True)


def test_the_front_page_shows_entities_and_markup_stays_text(server, browser):
    page, here, others = browser.new_page(), f"http://127.0.0.1:{server.port}/", []
    page.on("request", lambda request: request.url.startswith(here) or others.append(request))
    page.goto(here)
    page.fill("#text", text := "🙂 <img src=x> Er wohnt in Hamburg.")
    page.click("#tag")
    assert page.inner_text("mark[data-type=LOC]") == "Hamburg"
    assert (page.inner_text("#result"), page.locator("img").count(), others) == (text, 0, [])
    page.click("#redact")
    page.wait_for_selector("#result:has-text('[LOC-1]')")
    page.click("text=the API")
    page.click("#routes tr:has-text('POST /tag') >> text=TaggedTexts")
    assert page.inner_text(":target + table").split() == [
        *("documents", "list", "of", "TaggedText", "Required.")
    ]
    assert (page.locator("#routes code:text('POST /')").count(), others) == (5, [])


def test_the_front_page_copies_only_what_is_redacted(server, browser):
    page = browser.new_page(permissions=["clipboard-read"])
    page.goto(f"http://127.0.0.1:{server.port}/")
    page.fill("#text", "Er wohnt in Hamburg.\n  a@example.org")
    page.click("#tag")
    page.wait_for_selector("mark")
    assert page.is_disabled("#copy")
    colours = page.evaluate("""() => {
      const types = ["PER", "LOC", "ORG", "MISC", "DATE"];
      const entities = types.map((type, n) => ({start: n, end: n + 1, type}));
      return [...marked({text: "abcde", entities}).children].map((mark) => mark.style.background);
    }""")
    assert len({*colours} - {""}) == 5
    page.click("#redact")
    page.click("#copy")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied == page.text_content("#result")
    assert copied.endswith("\n  [EMAIL-1]")
    page.fill("#text", "Another text")
    assert (page.is_disabled("#copy"), page.inner_text("#result")) == (True, "")


def test_a_late_reply_never_shows_the_original_as_redacted(server, browser):
    page = browser.new_page()
    page.goto(f"http://127.0.0.1:{server.port}/")
    page.evaluate("""() => {
      const real = fetch, held = new Promise((resolve) => { window.release = resolve });
      window.fetch = async (route, {method, body}) => {
        const reply = await real(route, {method, body}), content = await reply.json();
        if (route === "tag") { window.isHeld = true; await held }
        return {ok: true, json: () => content};
      };
    }""")
    page.fill("#text", "Schreib an a@example.org")
    page.click("#tag")
    page.wait_for_function("window.isHeld")
    page.click("#redact")
    page.wait_for_selector("#copy:enabled")
    page.evaluate("() => { release(); return new Promise((resolve) => setTimeout(resolve)) }")
    assert "example" not in page.inner_text("#result")
    assert page.inner_text("#status").startswith("Redacted")
