"""Damage sample files at random, and report each reader that fails without a clear error.

python eval/fuzz.py SAMPLES [--minutes 30] [--seed 0]

SAMPLES is a folder of small files in any format. With NUMBA_BOUNDSCHECK=1 and an empty
NUMBA_CACHE_DIR, the kernels check their indices too.
"""

import logging
import random
import re
import shutil
import time
import traceback
import warnings
from collections import Counter
from dataclasses import replace
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

from measure import parser, print_header, print_row, scratch

import nerclust
from nerclust import NerclustError
from nerclust.alignment.gold import read_gold
from nerclust.alignment.links import parse_links
from nerclust.clustering.vectors.files import read_vector_file
from nerclust.clusters.lookups import read_table
from nerclust.compiled.hashing import HashIndex
from nerclust.documents.batch import Batch
from nerclust.documents.strings import Strings
from nerclust.evaluation.predictions import read_predictions
from nerclust.features.featurizer import Featurizer
from nerclust.features.gazetteer import read_gazetteer
from nerclust.features.spelling import Context, Ngrams, Spelling
from nerclust.formats.inputs import input_files
from nerclust.formats.options import ReadOptions
from nerclust.formats.registry import FORMATS, WRITERS, read_file
from nerclust.io.files import read_lines
from nerclust.text.files import text_opener
from nerclust.text.sources import Source
from nerclust.text.vocabulary import encode_block
from nerclust.tokenization.normalizer import Normalizer
from nerclust.tokenization.tokenizer import Tokenizer
from nerclust.translation.arpa import read_arpa
from nerclust.translation.moses import read_tables

FEATURIZER, TOKENIZER = Featurizer([Spelling(), Context(), Ngrams()]), Tokenizer("de")
NORMALIZER = Normalizer([], Strings.of(["der", "Ulm", "in"]).hashes())
SUFFIXES = {"docbin": ".spacy", "parquet": ".parquet"}
PIECES = [
    *(bytes([byte]) for byte in b'\t\n\r\0 ,;"#|[]{}<>&=_-O0\xff'),
    *rb'null true nan -1 1e9 7.0 99999999999999999999 3-4 [] {} "" \ud83c B- ||| </seg>'.split(),
    *(text.encode() for text in ("\n\n", "\r\n", "🙂", "\xa0", "\u0308", "\ufeff", "\u2028", "٣²")),
]


def labels(path):
    """Whatever can be read must survive each format that holds documents."""
    for sentence in nerclust.read_labelled(path):
        assert len(sentence.tokens) == len(sentence.tags) > 0
        assert all(sentence.tokens)
    name = random.Random(path.read_bytes()).choice(list(WRITERS))
    copy = path.with_name(f"copy{SUFFIXES.get(name, '')}")
    shutil.rmtree(copy, ignore_errors=True)
    nerclust.convert(path, copy, format=name)
    try:
        before, after = (spans_in(file) for file in (path, copy))
        assert before == after or not FORMATS[name].has_documents, name
    except NerclustError as error:
        if "no sentences" not in str(error):
            raise AssertionError(f"what {name} wrote cannot be read") from error
    finally:
        shutil.rmtree(copy) if copy.is_dir() else copy.unlink()


def spans_in(path):
    documents = nerclust.read_documents(path, empty="labelled")
    # Reading trims white space at a span's edges, and a byte-order mark at a text file's start.
    spans = ((d.text, span) for d in documents for span in d.spans if span.text.strip())
    return {
        (text.lstrip("\ufeff"), text[s.end - len(s.text.lstrip()) :], s.text.strip(), s.type)
        for text, s in spans
    }


def text_to_tag(path):
    for options in {}, {"tokenizer": TOKENIZER}, {"tokenizer": TOKENIZER, "whole": True}:
        for file in input_files(path, ReadOptions(labelled=False, **options)):
            documents = TOKENIZER.tokenized([replace(doc, predicted=[]) for doc in read_file(file)])
            batch = Batch.of(documents)
            FEATURIZER.encode(batch, NORMALIZER.words(batch), HashIndex().add)
            for write in WRITERS.values():
                for written in map(write, documents):
                    if isinstance(written, str):
                        written.encode()


def text_to_cluster(path):
    with text_opener("utf-8", False, 1) as opener:
        for block in opener.monolingual(Source(path=str(path), languages=("de",))).blocks():
            assert (encode_block(block).tokens > 0).sum() == len(block.decode().split())


def with_layout(path):
    """Whatever can be read must be redacted, read back and restored, or else refused."""
    key, redacted, restored = (path.with_name(name) for name in ("key", f"r{path.suffix}", "back"))
    key.unlink(missing_ok=True)
    nerclust.redact(capitalised, path, redacted, key=key, threads=1)
    if path.suffix != ".pdf":
        nerclust.restore(key, redacted, restored)


def capitalised(text):
    return [(*word.span(), "PER") for word in re.finditer(r"\b[A-Z][a-z]{6}\b", text)][:5]


def bitext(path):
    with text_opener("utf-8", False, 1) as opener:
        left, right = opener.sides(Source(path=str(path), languages=("de", "en")))
        assert left.line_count == right.line_count


def links(path):
    list(parse_links(read_lines(path, "utf-8"), "f"))
    read_gold(path, 0, "utf-8")


# Readers whose files are seldom among the samples, each with one of its own.
SPECIAL = {
    "predictions": (
        lambda p: read_predictions(p, strict=True),
        "Ulm B-X B-X\nist O I-X\n\na S-X O",
    ),
    "gazetteer": (lambda p: read_gazetteer(p, "utf-8"), "Name\tType\nBad Ems\tLOC\n# a\nIda\n"),
    "table": (read_table, "010\tUlm\t3\n0110\tist\t2\n1\t.\t9\n"),
    "phrases": (lambda p: read_tables(p, None, "utf-8"), "a b ||| c ||| 1 0.5 0.2 1 ||| 0-0\n" * 2),
    "arpa": (
        lambda p: read_arpa(read_lines(p, "utf-8"), "f"),
        "\\data\\\nngram 1=3\nngram 2=1\n\n\\1-grams:\n-1\t<s>\t-0.3\n-1\t</s>\n-0.5\ta\t-0.1\n"
        "\n\\2-grams:\n-0.2\t<s> a\n\n\\end\\\n",
    ),
}


def readers(sample):
    if sample.name in SPECIAL:
        return {sample.name: SPECIAL[sample.name][0]}
    if sample.suffix in (".docx", ".xlsx", ".pdf", ".eml"):
        return {sample.suffix: with_layout}
    if "vectors" in sample.parts:
        return {"vectors": lambda path: list(read_vector_file(path, "f", "utf-8"))}
    chosen = [links] if sample.suffix == ".links" else [labels, text_to_tag, text_to_cluster]
    chosen += [bitext] * ("bitext" in sample.parts)
    return {reader.__name__: reader for reader in chosen}


def damaged_inside(content, chance):
    """A sound archive, one of whose parts is damaged."""
    with ZipFile(BytesIO(content)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    name = chance.choice(list(parts))
    parts[name] = bytes(damaged(parts[name], list(parts.values()), chance))
    with ZipFile(written := BytesIO(), "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part)
    return written.getvalue()


def damaged(content, others, chance):
    if content.startswith(b"PK\3\4") and chance.random() < 0.8:
        return damaged_inside(content, chance)
    content = bytearray(content)
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at, other = chance.randint(0, len(content)), chance.choice(others)
        borrowed = other[chance.randint(0, len(other)) :][: chance.choice([10, 80])]
        new = chance.choices([chance.choice(PIECES), b"", borrowed], [6, 3, 1])[0]
        content[at : at + chance.choice([0, 0, 0, 1, 1, 1, 3, 6, 30, len(content)])] = new
    return content


def main():
    arguments = parser(__doc__)
    arguments.add_argument("samples", type=Path)
    arguments.add_argument("--minutes", type=float, default=30)
    arguments.add_argument("--seed", type=int, default=0)
    options = arguments.parse_args()
    logging.disable(logging.WARNING)
    warnings.simplefilter("error")
    samples = {path: path.read_bytes() for path in sorted(options.samples.rglob("*.*"))}
    samples |= {Path(name): text.encode() for name, (_, text) in SPECIAL.items()}
    chance, outcomes, places = random.Random(options.seed), Counter(), set()
    with scratch() as folder:
        while time.process_time() < 60 * options.minutes:
            sample = chance.choice(list(samples))
            if sample.suffix == ".ann":
                shutil.copy(sample.with_suffix(".txt"), folder / "f.txt")
            path = folder / f"f{sample.suffix}"
            path.write_bytes(damaged(samples[sample], list(samples.values()), chance))
            for name, read in readers(sample).items():
                outcomes[name, outcome_of(read, path, places)] += 1
    print_header("Reader", *(kinds := ("read", "refused", "crashed")))
    for name in sorted({name for name, _ in outcomes}):
        print_row(name, *(f"{outcomes[name, kind]:,}" for kind in kinds))


def outcome_of(read, path, places):
    """The first crash in each place is printed."""
    try:
        read(path)
    except NerclustError:
        return "refused"
    except Exception as error:
        if (place := traceback.format_tb(error.__traceback__)[-1]) not in places:
            places.add(place)
            print(traceback.format_exc(-3), path.name, path.read_bytes(), flush=True)
        return "crashed"
    return "read"


if __name__ == "__main__":
    main()
