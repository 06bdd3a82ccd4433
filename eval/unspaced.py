"""Measure what a run from token columns loses on raw text in a script without spaces.

    python eval/unspaced.py FOLDER

For each language XX, the folder has XX.train.conll.gz and XX.dev.conll.gz, and the same dev
sentences as raw text with spans in XX.dev.jsonl.gz.
"""

from pathlib import Path

from measure import parser, print_header, print_row

import nerclust
from nerclust import Document


def paragraphs(sentences, size=10):
    """The sentences with a space between each two, so that the run must find their ends."""
    for first in range(0, len(sentences), size):
        joined = Document.joined(sentences[first : first + size])
        yield Document(joined.text.replace("\n", " "), joined.spans)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("folder", type=Path)
    folder = arguments.parse_args().folder
    print_header("Language", "Given tokens", "Raw sentences", "Raw paragraphs")
    for train in sorted(folder.glob("*.train.conll.gz")):
        language, run = train.name.partition(".")[0], nerclust.train_ner(train)
        given, raw = (
            nerclust.read_documents(folder / f"{language}.dev.{kind}.gz", empty="labelled")
            for kind in ("conll", "jsonl")
        )
        scores = (run.evaluate(dev, empty="labelled") for dev in (given, raw, [*paragraphs(raw)]))
        print_row(language, *(f"{score.f1:.1f}" for score in scores))


if __name__ == "__main__":
    main()
