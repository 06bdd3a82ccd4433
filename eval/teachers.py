"""Measure the students of published models, as means of three seeds.

python eval/teachers.py DATA WORK [--parts spacy rounds bitext]

WORK is that of suite.py. It needs spaCy's de_core_news_lg and en_core_web_lg, installed or in DATA.
"""

from measure import print_header, print_row, run_parts
from suite import GERMEVAL, VECTORS, Lab, f1
from transfer import ENGLISH, TYPES, transfer

import nerclust

BERT = "hf:dslim/bert-base-NER"
DEV_SENTENCES, ENGLISH_WORDS, BITEXT_WORDS = 1000, 93_000, 200_000


def student_row(lab, name, teacher, text, clusters, **options):
    if (folder := lab.work / f"student {name}").exists():
        run = nerclust.open_run(folder)
    else:
        options |= {"clusters": list(map(lab.clusters, clusters)), "threads": lab.threads}
        run = nerclust.distil(teacher, text, folder, types=TYPES, **options)
    print_row(name, f"{run.meta['teacher']['f1']['dev']:.1f}", f"{f1(run):.1f}")


def spacy(lab):
    """The teacher tags GermEval's training text. Its labels are ignored."""
    print_header("`spacy:de_core_news_lg`", "Teacher", "Student")
    teacher, text = f"spacy:{lab.source(VECTORS['de'])}", lab.data / GERMEVAL.train
    for name, clusters in ("own clusters", []), ("de-en", ["de-en", VECTORS["de"]]):
        student_row(lab, name, teacher, text, clusters, dev=lab.data / GERMEVAL.dev)


def rounds(lab):
    print_header(f"`{BERT}`", "Teacher", "Student")
    sentences = nerclust.read_documents(lab.data / ENGLISH)
    text, dev = sentences[:-DEV_SENTENCES], sentences[-DEV_SENTENCES:]
    options = {"dev": dev, "language": "en", "max_words": ENGLISH_WORDS}
    student_row(lab, "in rounds", BERT, text, ["de-en", VECTORS["en"]], **options)


def bitext(lab):
    print_header(f"`transfer {BERT}`", "GermEval dev")
    options = {"mono": lab.data / "de-wiki/wiki.de.gz", "max_words": BITEXT_WORDS}
    run = transfer(lab, "from BERT", ["de-wiki", VECTORS["de"], VECTORS["en"]], BERT, **options)
    print_row("vectors and de-wiki", f"{f1(run):.1f}")


if __name__ == "__main__":
    run_parts(__doc__, Lab, spacy, rounds, bitext)
