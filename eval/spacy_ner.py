"""Train spaCy's own NER and nerclust on the same 2,000 sentences, with the same vectors.

python eval/spacy_ner.py DATA WORK [--parts train tag]

WORK is that of suite.py. Each tool is a whole process on one thread. spaCy has the settings of
`init config -o accuracy`, and keeps its best checkpoint on dev. It stops after 600 steps without a
gain there, which flatters its time: its default is 1,600.
"""

import sys

import spacy
from measure import NERCLUST, measure, print_header, print_row, run_parts, write_lines
from seqeval.metrics import f1_score
from speed import SPACY_TAGGER, wiki
from suite import SUITE, VECTORS, Lab, f1

import nerclust

SPACY, NEWS = [sys.executable, "-m", "spacy"], SUITE[0]


def train(lab):
    train, dev = (lab.data / path for path in (NEWS.train, NEWS.dev))
    print_header("Tagger", "Dev F1", "Training, CPU s", "Peak MB")
    for names in ["de-en"], [VECTORS["de"]], ["de-en", VECTORS["de"]]:
        flags = [flag for name in names for flag in ("--clusters", lab.clusters(name))]
        command = "train-ner", train, "--dev", dev, *flags, "--seeds", 1, "--threads", 1
        cost = measure(*NERCLUST, *command, "-o", lab.work / "+".join([*names, "run"]), repeats=3)
        score = f1(lab.run(NEWS, names))
        print_row(" and ".join(names), f"{score:.1f}", f"{cost.cpu:.1f}", f"{cost.megabytes:.0f}")

    config, settings = lab.work / "spacy.cfg", ["--paths.vectors", lab.source(VECTORS["de"])]
    measure(*SPACY, "init", "config", config, "-F", "-l", "de", "-p", "ner", "-o", "accuracy")
    for split, path in ("train", train), ("dev", dev):
        nerclust.convert(path, docbin := lab.work / f"{split}.spacy", format="docbin")
        settings += f"--paths.{split}", docbin, f"--corpora.{split}.gold_preproc", "true"
    command = *SPACY, "train", config, "-o", lab.work / "spacy", "--training.patience", 600
    cost = measure(*command, *settings, output=lab.work / "spacy.log")
    score = spacy_f1(spacy.load(lab.work / "spacy/model-best"), nerclust.read_labelled(dev))
    print_row("spaCy", f"{score:.1f}", f"{cost.cpu:.0f}", f"{cost.megabytes:.0f}")


def spacy_f1(nlp, sentences):
    docs = nlp.pipe(spacy.tokens.Doc(nlp.vocab, list(each.tokens)) for each in sentences)
    tags = [[f"{t.ent_iob_}-{t.ent_type_}" if t.ent_type else "O" for t in doc] for doc in docs]
    return 100 * f1_score([list(each.tags) for each in sentences], tags)


def tag(lab):
    """With the taggers that `train` left. Loading is part of the time."""
    sentences = wiki(lab)[:5000]
    text, tokens = write_lines(lab.work / "text", sentences), len(" ".join(sentences).split())
    print_header(f"Tagging {tokens:,} tokens", "Wall s", "Tokens a second")
    ours = lab.work / f"de-en+{VECTORS['de']}+run"
    theirs = lab.work / "spacy/model-best", "tok2vec ner"  # Its NER listens to the encoder.
    for name, command in (
        ("nerclust", (*NERCLUST, "tag", ours, "--threads", 1)),
        ("spaCy", (sys.executable, "-c", SPACY_TAGGER, *theirs)),
    ):
        seconds = measure(*command, text).wall
        print_row(name, f"{seconds:.1f}", f"{tokens / seconds:,.0f}")


if __name__ == "__main__":
    run_parts(__doc__, Lab, train, tag)
