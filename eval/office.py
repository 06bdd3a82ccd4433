"""Redact other programs' Word, Excel, PDF and mail files, and time large ones.

python eval/office.py DATA WORK [--parts files speed]

`files` takes those of DATA/office, and needs LibreOffice and poppler's pdftotext. If NERCLUST_LEAKS
names a script that takes a file and words, and fails if it finds one, that looks at each result.
`speed` needs python-docx too.
"""

import logging
import os
import re
import subprocess
import sys
from zipfile import ZipFile, is_zipfile

from measure import NERCLUST, measure, print_header, print_row, run_parts, scratch, write_lines
from suite import Lab

import nerclust

WORD = re.compile(r"[^\W\d_]{2,}")
PLAIN = {
    ".docx": "txt:Text (encoded):UTF8",
    ".xlsx": "csv:Text - txt - csv (StarCalc):9,,76,,,,,,,,,-1",
}


def convert(paths, to, folder):
    profile = f"-env:UserInstallation={(folder.parent / 'profile').as_uri()}"
    command = "soffice", profile, "--headless", "--convert-to", to, "--outdir", folder, *paths
    subprocess.run(command, capture_output=True, check=True)


def their_words(paths, folder):
    """What LibreOffice or pdftotext finds in each file that it opens."""
    folder.mkdir()
    for suffix, to in PLAIN.items():
        convert([path for path in paths if path.suffix == suffix], to, folder)
    for path in (path for path in paths if path.suffix == ".pdf"):
        subprocess.run(["pdftotext", path, folder / f"{path.stem}.txt"], capture_output=True)
    texts = {path: sorted(folder.glob(f"{path.stem}[.-]*")) for path in paths}
    return {
        path: {word for text in found for word in WORD.findall(text.read_text(errors="replace"))}
        for path, found in texts.items()
        if found
    }


def markup_of(path):
    if not is_zipfile(path):
        return " ".join(
            re.findall(r"(?mi)^content-.*|^[\w-]+:|/\w+", path.read_text("latin-1"))
        ).lower()
    with ZipFile(path) as archive:
        parts = (archive.read(name).decode(errors="replace") for name in archive.namelist())
        return " ".join(tag for part in parts for tag in re.findall("<[^>]*>", part)).lower()


def files(lab):
    logging.disable(logging.WARNING)
    paths, rows = sorted((lab.data / "office").iterdir()), {}
    with scratch() as folder:
        theirs, nothing = (
            their_words(paths, folder / "before"),
            nerclust.open_tagger(lambda text: []),
        )
        for path in paths:
            try:
                nerclust.tag(nothing, path, folder / "text.jsonl", format="spans")
            except nerclust.DataError as error:
                print(error)
                continue
            ours = {*WORD.findall(nerclust.read_documents(folder / "text.jsonl")[0].text)}
            markup, expected = markup_of(path), theirs.get(path, set())
            free = (word for word in ours if len(word) > 3 and word.lower() not in markup)
            words = sorted(free, key=lambda word: (-len(word), word))[:3] or ["Nobody"]
            rules = write_lines(folder / "rules", [f"{word}\tX" for word in words])
            nerclust.redact(f"rules:{rules}", path, output := lab.work / path.name)
            rows[output] = f"{len(expected & ours)} of {len(expected)}", leaks(output, words)
        opened = their_words(list(rows), folder / "after")
    print_header("File", "Their words that we read", "Leaks", "Opens")
    for path, row in rows.items():
        print_row(path.name, *row, "" if path.suffix == ".eml" else path in opened)


def leaks(path, words):
    if not (script := os.environ.get("NERCLUST_LEAKS")):
        return "not checked"
    found = subprocess.run([sys.executable, script, path, *words], capture_output=True, text=True)
    return " ".join((found.stdout + found.stderr).split()) or "none"


def speed(lab):
    """Letters of one page, with a run that has learned from such text."""
    import docx

    documents = lab.data / "documents"
    run = nerclust.train_ner(documents / "court-en.train.jsonl.gz", lab.work / "court")
    text = "\n".join(
        one.text for one in nerclust.read_documents(documents / "court-en.dev.jsonl.gz")
    )
    pages = [text[start : start + 2500] for start in range(0, len(text) - 2500, 2500)] * 3
    print_header("Input", "Wall s", "A second", "Peak MB")
    with scratch() as folder:
        (folder / "letters").mkdir()
        book = docx.Document()
        for number, page in enumerate(pages):
            letter = docx.Document()
            for paragraph in filter(None, page.split("\n")):
                letter.add_paragraph(paragraph), book.add_paragraph(paragraph)
            letter.save(folder / f"letters/{number}.docx")
        book.save(folder / "book.docx")
        convert([folder / "book.docx"], "pdf", folder / "pdf")
        text = subprocess.check_output(["pdftotext", folder / "pdf/book.pdf", "-"])
        for name, count in ("letters", len(pages)), ("pdf", text.count(b"\f")):
            cost = measure(
                *NERCLUST, "redact", run.path, folder / name, "-o", folder / f"{name}.out"
            )
            cells = f"{cost.wall:.1f}", f"{count / cost.wall:.1f}", f"{cost.megabytes:.0f}"
            print_row(f"{count} {'pages of PDF' if name == 'pdf' else 'Word letters'}", *cells)


if __name__ == "__main__":
    run_parts(__doc__, Lab, files, speed)
