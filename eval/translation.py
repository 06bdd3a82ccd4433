"""Measure the translator: the tables of docs/translation-results.md.

python eval/translation.py DATA WORK [--parts german speed projection chinese] [--threads N]

WORK keeps the models and translations, so a second call does only what is missing.
"""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from unittest.mock import patch

from measure import NERCLUST, lines, measure, print_header, print_row, run_parts, write_lines

import nerclust
from nerclust import translation
from nerclust.text.files import text_opener
from nerclust.text.sources import parse_source
from nerclust.translation.evaluate import score_translations
from nerclust.translation.model import TRANSLATORS
from nerclust.translation.phrases import PhraseTable
from nerclust.translation.text import detokenize, split_words
from nerclust.translation.translate import read_sources

GERMAN = "de-en/train.de.gz", "de-en/train.en.gz"
SLICES = {"dev": slice(2000, 3000), "test": slice(-1012, None)}


@dataclass(frozen=True)
class Lab:
    data: Path
    work: Path
    threads: int | None

    def made(self, name, make, *inputs, **options):
        """`make(*inputs, output, **options)`, unless the output is there."""
        if not (self.work / name).exists():
            make(*inputs, self.work / name, threads=self.threads, **options)
        return self.work / name

    def tuned(self, name, model, dev, **options):
        copy = self.work / name
        if not copy.exists():
            shutil.copytree(model, copy)
        if "tuning" not in TRANSLATORS.open(copy):
            translation.tune(copy, *dev, tokenize=True, threads=self.threads, **options)
        return copy

    def translated(self, model, source, split=False):
        name = f"{model.name}{'.split' * split}.en"
        return self.made(name, translation.translate, model, source, tokenize=True, split=split)

    def multiway(self, split):
        """The German and the English file."""
        return [
            write_lines(
                self.work / f"{split}.{language}",
                list(lines(self.data / f"multiway/raw.{language}.gz"))[SLICES[split]],
            )
            for language in ("de", "en")
        ]

    def german_model(self, name, **options):
        """Before and after tuning."""
        model = self.made(name, translation.train, [self.data / f for f in GERMAN], **options)
        return model, self.tuned(f"{name}-tuned", model, self.multiway("dev"))


def bleu_cells(reference, baseline, file, lowercase):
    """BLEU, and the paired bootstrap's p against `baseline`."""
    bleu, p = score_translations(reference, [baseline, file], lowercase, "utf-8")[0][1]
    return f"{bleu:.2f}", "" if file == baseline else f"{p:.3f}"


def word_by_word(lab, source):
    """Each word becomes what it is most often linked to, which may be nothing."""
    files = [lab.data / file for file in GERMAN]
    links = lab.made("de-en.links", nerclust.align, files, symmetrize="grow-diag-final-and")
    counts = defaultdict(Counter)
    for left, right, line in zip(*map(lines, (*files, links)), strict=True):
        targets, partners = right.lower().split(), defaultdict(list)
        for i, j in sorted(tuple(map(int, link.split("-"))) for link in line.split()):
            partners[i].append(targets[j])
        for i, word in enumerate(left.lower().split()):
            counts[word].update(partners[i] or [""])
    best = {word: found.most_common(1)[0][0] for word, found in counts.items()}
    sentences = (split_words(line.lower(), "de", True) for line in lines(source))
    words = (" ".join(best.get(word, word) for word in each).split() for each in sentences)
    return write_lines(lab.work / "word-by-word.en", (detokenize(each, "en") for each in words))


def german(lab):
    source, reference = lab.multiway("test")
    options = {"recipe": "likelihood", "k": 400}
    clusters = lab.made("clusters", nerclust.cluster, lab.data / GERMAN[1], **options)
    untuned, tuned = lab.german_model("de-en")
    models = {
        "Untuned": untuned,
        "Tuned": tuned,
        "Tuned, with `--clusters`": lab.german_model("de-en-clusters", clusters=clusters)[1],
    }
    print_header("System", "BLEU, lower-cased", "p against the row above", "BLEU, cased")
    above = word_by_word(lab, source)
    print_row("Word by word", *bleu_cells(reference, above, above, True), "")
    for name, model in models.items():
        file = lab.translated(model, source)
        cased = bleu_cells(reference, file, file, False)[0]
        print_row(name, *bleu_cells(reference, above, file, True), cased)
        above = file


def speed(lab):
    source, model = lab.multiway("test")[0], lab.german_model("de-en")[1]
    words = sum(len(line.split()) for line in lines(source))
    train = "train", *(lab.data / file for file in GERMAN), "-o", lab.work / "timed"
    print_header("Command", "Words a second", "Wall s", "Peak MB")
    for command in train, ("translate", model, source, "--tokenize"):
        cost = measure(*NERCLUST, "mt", *command, "--threads", 1)
        rate = "" if command is train else f"{words / cost.wall:.0f}"
        print_row(f"`mt {command[0]}`", rate, *cost.cells()[1:])


def projection(lab):
    def entities(path):
        return sum(tag[0] == "B" for each in nerclust.read_labelled(path) for tag in each.tags)

    model, files = lab.german_model("de-en")[1], []
    print_header("Set", "German entities", "Projected", "Share, %")
    for name in "train.conll", "test.tsv":
        german = lab.data / "germeval2014" / name
        files.append(lab.made(f"projected-{name}", translation.project, model, german))
        counts = entities(german), entities(files[-1])
        print_row(name, *counts, f"{100 * counts[1] / counts[0]:.1f}")
    run = lab.made("projected-run", nerclust.train_ner, files[0], test=files[1], seeds=3)
    scores = nerclust.open_run(run).scores["test"]
    print(f"\nF1 on the projected test set: {fmean(each.f1 for each in scores):.2f}")


def without_indicator(table, pairs, share, mixed=PhraseTable.mixed):
    scores, shared = mixed(table, pairs, share)
    return scores, shared & False


def chinese(lab):
    folder = lab.data / "zh-en"
    ted, news, dev, test = (
        [folder / pattern.format(language) for language in ("zh", "en")]
        for pattern in ("ted-train.{}.gz", "news-train.{}.gz", "dev.{}.xml", "test.{}.xml")
    )
    train = partial(translation.train, ted, bitexts=[news], lm=ted[1], tokenize=True)
    models, files = {}, {}
    for name in "heuristic", "bayes", "both":
        models[name] = lab.made(name, train, phrases=name)
        files[name] = lab.translated(lab.tuned(f"{name}-tuned", models[name], dev), test[0])
    with patch.object(PhraseTable, "mixed", without_indicator):
        files["mixed"] = lab.translated(lab.tuned("mixed-tuned", models["both"], dev), test[0])

    print_header("Phrase pairs", "Table size", "BLEU", "p against the first")
    for name in "heuristic", "bayes", "mixed", "both":
        size = TRANSLATORS.open(models.get(name, models["both"]))["phrase_pairs"]["all"]
        print_row(name, f"{size:,}", *bleu_cells(test[1], files["heuristic"], files[name], False))
    print()
    walls(lab, lab.work / "heuristic-tuned", *test)


def walls(lab, model, source, reference):
    with text_opener("utf-8", False, 1, warn=False) as opener:
        text, gold = (opener.one_side(parse_source(path)) for path in (source, reference))
        split = [bool(each.walls) for each in read_sources(text, "zh", True, True, None, "utf-8")]
        texts = [list(gold.lines())]
    texts += [lines(lab.translated(model, source, each)) for each in (False, True)]
    gold, free, walled = (
        write_lines(lab.work / f"walls.{n}.en", (x for x, s in zip(text, split, strict=True) if s))
        for n, text in enumerate(texts)
    )
    print_header(f"Decoding {sum(split)} of {len(split)} sentences", "BLEU", "p")
    for name, file in ("Unconstrained", free), ("Constrained", walled):
        print_row(name, *bleu_cells(gold, free, file, False))


if __name__ == "__main__":
    run_parts(__doc__, Lab, german, speed, projection, chinese)
