"""Label a task in a real Label Studio and a real browser, with `serve --learn` as its backend.

python eval/label_studio_loop.py [--command label-studio]

Both servers run on loopback. The browser is the system's `chromium`, and may ask no other host.
"""

import json
import shutil
import subprocess
import sys

from label_studio_check import SAMPLE, USER, label_studio
from measure import NERCLUST, parser, print_header, print_row, scratch
from playwright.sync_api import sync_playwright
from serving import served

import nerclust

TEXTS = "Herr Peter Koch wohnt in Hamburg.", "Frau Anna Berger wohnt in Hamburg."


def signed_in(browser, address, password):
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.route(lambda url: not url.startswith(address), lambda route: route.abort())
    page.goto(f"{address}/user/login")
    page.fill("#email", USER)
    page.fill("#password", password)
    page.press("#password", "Enter")
    page.wait_for_url(lambda url: "login" not in url)
    return page


def marks(page, text):
    """What the editor marks, once it shows this text."""
    page.locator(".lsf-richtext", has_text=text).locator(".htx-highlight").first.wait_for()
    return page.locator(".lsf-richtext .htx-highlight").all_inner_texts()


def correct(page):
    """Make Hamburg an organisation."""
    page.locator(".lsf-richtext .htx-highlight", has_text="Hamburg").click()
    page.locator(".lsf-label", has_text="ORG").first.click()
    page.get_by_test_id("bottombar-submit-button").click()


def label(call, project, run, file):
    """Yield each check's name, what was found, and whether that is right."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = signed_in(browser, *call.args)
        page.goto(f"{call.args[0]}/projects/{project}/data?labeling=1")
        shown = marks(page, TEXTS[0])
        yield "Our predictions", shown, shown == [span.text for span in run.entities(TEXTS[0])]
        correct(page)
        marks(page, TEXTS[1])
    saved = [(span.text, span.type) for own in nerclust.read_documents(file) for span in own.spans]
    yield "The correction in the file", saved, ("Hamburg", "ORG") in saved
    tasks = sorted(json.loads(call(f"/api/projects/{project}/tasks")), key=lambda task: task["id"])
    versions = [task["predictions"][-1]["model_version"] for task in tasks]
    yield "The models of the two tasks", versions, versions[0] != versions[1]


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--command", default="label-studio")
    with scratch() as folder, label_studio(arguments.parse_args().command, folder) as call:
        run, file = nerclust.train_ner(SAMPLE / "train.conll", folder / "run"), folder / "new.jsonl"
        config = subprocess.check_output(
            [*NERCLUST, "serve", run.path, "--print-config"], text=True
        )
        project = json.loads(call("/api/projects", {"title": "loop", "label_config": config}))["id"]
        call(f"/api/projects/{project}/import", [{"text": text} for text in TEXTS])
        with served(run, "--learn", file) as (_, port):
            call("/api/ml", {"project": project, "title": "ner", "url": f"http://127.0.0.1:{port}"})
            rows = list(label(call, project, run, file))
    print_header("Check", "Found", "As it should be")
    for row in rows:
        print_row(*row)
    sys.exit(not all(is_right for *_, is_right in rows))


if __name__ == "__main__":
    main()
