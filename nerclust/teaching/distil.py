"""The `distil` command: train an ordinary run on another run's tags, and on gold labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import index
from pathlib import Path
from statistics import fmean
from typing import Unpack

from nerclust.crf.learners.registry import ALGORITHMS
from nerclust.crf.nesting import layer_count
from nerclust.documents.document import Document
from nerclust.errors import UsageError, log, require_at_least
from nerclust.features.featurizer import Featurizer
from nerclust.features.gazetteer import Gazetteer
from nerclust.features.group import FeatureGroup
from nerclust.features.layout import Layout
from nerclust.features.lookup import LookupGroup
from nerclust.features.spelling import Surroundings
from nerclust.formats.faults import Faults, read_inputs
from nerclust.formats.labelled import read_all
from nerclust.formats.options import Reading, ReadOptions, read_options
from nerclust.io.checkpoints import check_cache, open_checkpoints
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.runs.folder import RUNS, describe_input, write_run
from nerclust.runs.run import Run, open_run
from nerclust.teaching.sides import Side, measured
from nerclust.teaching.teacher import taught
from nerclust.training.adaptation import inherited
from nerclust.training.checks import check_trainable, entity_types, warn_of_held_out
from nerclust.training.feature_choice import Features
from nerclust.training.trainer import Trainer, learning_job

# The teacher was trained to be bold, so its student need not be bolder still.
_ALGORITHM = replace(ALGORITHMS["adagrad"], settings={"miss_cost": 1})


@dataclass(frozen=True)
class Student(Run):
    sides: Mapping[str, Side] = field(default_factory=dict, repr=False)


def distil(
    run: StrPath,
    texts: StrPaths,
    output: StrPath,
    *,
    train: StrPaths = (),
    clusters: StrPaths = (),
    dev: StrPath | None = None,
    test: StrPath | None = None,
    tokenize: bool = False,
    seed: int = 0,
    seeds: int = 1,
    cache: StrPath | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Student:
    """Train a quick run on the tags that another gives to plain text. After a kill it goes on.

    Args:
        run: The teacher's run folder.
        texts: Files or folders, as for `tag`. Any labels in them are ignored.
        output: The run folder to write.
        train: Gold labels to learn from too.
        clusters: Cluster folders or tables, in place of the teacher's.
        dev: Labelled data to score both on, as `dev`.
        test: The same, as `test`.
        tokenize: Whether plain text is raw, and must be split into tokens.
        seed: The first seed.
        seeds: How many students to train.
        cache: A folder that keeps the states of the teacher's encoder for later commands.
        threads: How many cores to use; by default all.
        **reading: As for `read_documents`. Only `encoding` and `text_key` apply to `texts` too.

    >>> student = distil(run, "text.de", "student", train="train.conll", test="test.conll")
    >>> student.scores["test"][0].f1 > 50
    True
    """
    options, workers = read_options(reading, distil), thread_count(threads)
    seed, seeds = index(seed), index(seeds)
    require_at_least("--seed", seed, 0)
    require_at_least("--seeds", seeds, 1)
    texts, train, clusters = path_list(texts), path_list(train), path_list(clusters)
    splits = {name: path for name, path in (("dev", dev), ("test", test)) if path is not None}
    if Path(output).resolve() == Path(run).resolve():
        raise UsageError(f"{output} is the teacher; choose another output")
    RUNS.check_output(output, [*texts, *train, *clusters, *splits.values()])
    check_cache(cache, output)
    teacher = open_run(run, cache=cache, threads=workers)
    tokenizer, files = teacher.tagger.tokenizer, read_all([*train, *splits.values()], options)
    held_out = {
        split: file.labelled() for split, file in zip(splits, files[len(train) :], strict=True)
    }
    nested = len(teacher.tagger.cascade.layers) > 1
    gold = [doc for file in files[: len(train)] for doc in file.tokenized(tokenizer, nested=nested)]
    groups = _groups(teacher, clusters, options.encoding, gold)
    if unknown := sorted(entity_types(gold).keys() - {*teacher.tagger.cascade.types}):
        log.warning(
            f"--train has types that the teacher lacks, so the student may miss them: "
            f"{', '.join(unknown)}. Make them agree with --rename, or train the teacher again"
        )

    faults, labelled = Faults(), {document.text for document in gold}
    plain = _read_text(teacher, texts, options, tokenize, faults)
    with open_checkpoints(None, output) as checkpoints:
        text = list(taught(teacher, plain, checkpoints))
        documents = [*gold, *(document for document in text if document.text not in labelled)]
        layers = layer_count(documents)
        check_trainable(
            f"the teacher's tags for {' and '.join(map(str, texts))}", documents, layers
        )
        tokenized = {split: tokenizer.tokenized(own) for split, own in held_out.items()}
        warn_of_held_out(documents, tokenized)
        trainer = Trainer.of(tokenizer, Featurizer(groups), documents, workers)
        lessons = trainer.lessons(documents, layers=layers, context=teacher.tagger.reads_documents)
        jobs = [learning_job(lessons, _ALGORITHM, seed + n, held_out) for n in range(seeds)]
        results = trainer.run("Training the student", jobs)
        teachers_f1 = {split: teacher.evaluate(own).f1 for split, own in held_out.items()}
        inputs = {"text": describe_input(texts, text), "train": describe_input(train, gold)}
        inputs |= {split: describe_input([splits[split]], own) for split, own in tokenized.items()}
        chosen = inherited(teacher) | {"algorithm": "adagrad", "seed": seed, "seeds": seeds}
        chosen |= {
            "encoder": None,
            "clusters": [Path(p).name for p in clusters] or chosen["clusters"],
        }
        meta = {"learner": "adagrad", "options": chosen, "inputs": inputs}
        write_run(output, trainer, results, documents, meta | {"teacher": {"f1": teachers_f1}})
    faults.raise_if_any("learned from")
    student = open_run(output)
    own_f1 = {split: fmean(s.f1 for s in scores) for split, scores in student.scores.items()}
    sides = {
        "teacher": measured(teacher, teachers_f1, text or gold),
        "student": measured(student, own_f1, text or gold),
    }
    return Student(student.path, student.meta, sides=sides)


def _read_text(
    teacher: Run, paths: Sequence[StrPath], labels: ReadOptions, tokenize: bool, faults: Faults
) -> Iterator[Document]:
    options = ReadOptions(
        encoding=labels.encoding,
        text_key=labels.text_key,
        labelled=False,
        tokenizer=teacher.tagger.tokenizer if tokenize else None,
        in_context=True,  # Pieces then do not depend on how a pipe's text arrives.
        on_bad_record=faults.add,
    )
    return chain.from_iterable(documents for _, documents in read_inputs(paths, options, faults))


def _groups(
    teacher: Run, clusters: Sequence[StrPath], encoding: str, gold: Sequence[Document]
) -> list[FeatureGroup]:
    """The usual ones, and those that the teacher adds to them, but for its encoder's states."""
    language = teacher.meta["options"].get("language")
    kept = Gazetteer, Surroundings, Layout, *(() if clusters else [LookupGroup])
    own = Features(clusters, language=language).groups(gold, encoding, "adagrad")
    return own + [group for group in teacher.tagger.featurizer.groups if isinstance(group, kept)]
