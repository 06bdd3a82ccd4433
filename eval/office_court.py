"""Compare what `redact` covers in court-en.dev as plain text, as DOCX and as PDF.

python eval/office_court.py DATA WORK [--parts pdf docx]

WORK is that of suite.py. LibreOffice's `soffice` saves the files.
"""

import re
import subprocess
from difflib import SequenceMatcher

from documents import COURT
from measure import print_header, print_row, run_parts, scratch
from suite import Lab

import nerclust


def tokens(document):
    """Runs of letters and single signs, and for each whether the spans cover it."""
    mask = bytearray(len(document.text))
    for span in document.spans:
        mask[span.start : span.end] = b"\1" * (span.end - span.start)
    found = list(re.finditer(r"\w+|\S", document.text))
    return [one[0] for one in found], [all(mask[one.start() : one.end()]) for one in found]


def covered(run, files, gold):
    """Recall and precision. A token that is not read as it was written counts as missed."""
    with scratch() as folder:
        nerclust.redact(run, files, folder / "out", key=folder / "key.jsonl")
        hidden = nerclust.read_documents(folder / "key.jsonl", empty="labelled")
    right = wanted = given = 0
    for truth, found in zip(gold, sorted(hidden, key=lambda one: one.id), strict=True):
        (words, is_entity), (read, is_hidden) = tokens(truth), tokens(found)
        for at, other, size in SequenceMatcher(None, words, read, False).get_matching_blocks():
            right += sum(is_entity[at + n] and is_hidden[other + n] for n in range(size))
        wanted, given = wanted + sum(is_entity), given + sum(is_hidden)
    return f"{100 * right / wanted:.2f}", f"{100 * right / given:.2f}"


def compare(lab, suffix):
    run, gold = lab.run(COURT, seeds=1), nerclust.read_documents(lab.data / COURT.dev)
    texts, saved = lab.work / "court-en txt", lab.work / f"court-en {suffix}"
    if not saved.exists():
        texts.mkdir(exist_ok=True)
        for number, document in enumerate(gold):
            (texts / f"{number:03}.txt").write_text(document.text, "utf-8-sig")
        profile = f"-env:UserInstallation={(lab.work / 'soffice').resolve().as_uri()}"
        options = ["--headless", "--convert-to", suffix, "--outdir", saved]
        subprocess.run(["soffice", profile, *options, *texts.iterdir()], check=True)
    print_header("court-en.dev", "Recall", "Precision")
    print_row("Plain text", *covered(run, texts, gold))
    print_row(suffix.upper(), *covered(run, saved, gold))


def pdf(lab):
    compare(lab, "pdf")


def docx(lab):
    compare(lab, "docx")


if __name__ == "__main__":
    run_parts(__doc__, Lab, pdf, docx)
