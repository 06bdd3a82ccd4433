"""Set accuracy against speed, for each kind of tagger that 2,000 sentences of news can give.

python eval/choices.py DATA WORK

WORK is that of `encoders.py --parts student`. Speed is that of raw records on one core, with
loading. The slow taggers get fewer records.
"""

import sys

from documents import clusters_for
from encoders import NEWS, with_encoder, with_large_encoder
from measure import NERCLUST, measure, print_header, print_row, run_parts, write_lines
from speed import PIPE, SPACY_MODEL, has_spacy_model, raw_records
from suite import Lab, f1

import nerclust

SPACY_NER = PIPE.format("__import__('spacy').load(sys.argv[1], enable=['ner'])")


def speed(lab, command, count, repeats):
    records, tokens = raw_records(lab, count)
    cost = measure(*command, write_lines(lab.work / "raw", records), repeats=repeats)
    return f"{tokens / cost.wall:,.0f}", f"{cost.megabytes:,.0f}"


def choices(lab):
    print_header("Tagger", "Dev F1", "Tokens a second", "Peak MB")
    runs = {
        "Baseline": (lab.run(NEWS), 8000, 3),
        "Clusters": (lab.run(NEWS, [NEWS.clusters]), 8000, 3),
        "and vectors": (lab.run(NEWS, clusters_for(NEWS)), 8000, 3),
        "The student": (nerclust.open_run(lab.work / "student"), 8000, 3),
        "The encoder": (with_encoder(lab, NEWS), 40, 1),
        "The large encoder": (with_large_encoder(lab), 20, 1),
    }
    for name, (run, *size) in runs.items():
        command = *NERCLUST, "tag", run.path, "--format", "spans", "--threads", 1
        print_row(name, f"{f1(run):.1f}", *speed(lab, command, *size))
    if has_spacy_model():
        command = sys.executable, "-c", SPACY_NER, SPACY_MODEL
        print_row("spaCy's NER", "", *speed(lab, command, 400, 1))


if __name__ == "__main__":
    run_parts(__doc__, Lab, choices)
