"""The `distil` command: train an ordinary run on any tagger's tags, and on gold labels."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import Unpack

from nerclust.clusters.folder import paths_of
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.documents.document import Document
from nerclust.errors import UsageError
from nerclust.formats.in_memory import (
    Data,
    input_name,
    inputs_of,
    named_inputs,
    paths_among,
)
from nerclust.formats.labelled import Labelled, read_named
from nerclust.formats.options import Reading, ReadOptions, read_options
from nerclust.io.checkpoints import check_cache
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.runs.folder import RUNS
from nerclust.runs.run import Run
from nerclust.taggers.tagger import Tagger
from nerclust.tagging.inputs import TextInputs
from nerclust.tagging.opening import AnyTagger, open_tagger
from nerclust.teaching.name_list import labelled_by_list, list_of, with_matches
from nerclust.teaching.own_clusters import with_own_clusters
from nerclust.teaching.rounds import STUDENT, checked_max_words, taught_in_rounds, word_count
from nerclust.teaching.sides import Student
from nerclust.teaching.teacher import Teacher, open_teacher, teachable_types
from nerclust.teaching.text import Text, short_sentences
from nerclust.teaching.unsure import without_unsure
from nerclust.training import train as training
from nerclust.training.feature_choice import FeatureChoice
from nerclust.training.recipe import Recipe, seed_count
from nerclust.training.result import Split


def distil(
    run: AnyTagger,
    texts: Data,
    output: StrPath | None = None,
    *,
    train: Data = (),
    clusters: StrPaths = (),
    language: str | None = None,
    dev: Data | None = None,
    test: Data | None = None,
    max_words: int | None = None,
    tokenize: bool = False,
    keep_text: bool = False,
    seed: int = 0,
    seeds: int | None = None,
    cache: StrPath | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    **reading: Unpack[Reading],
) -> Student:
    """Train a quick run on the tags that a teacher gives to plain text. After a kill it goes on.

    Args:
        run: The teacher, which is any tagger, as for `open_tagger`.
        texts: Files, folders, `Document`s or a table. Any labels in them are ignored.
        output: The run folder to write. Without it, the run stays in memory.
        train: Gold labels to learn from too.
        clusters: Cluster folders or tables. By default the student inherits a run's, or else
            learns them from the text.
        language: The code of the text's language, for the tokeniser and the choice of tables.
        dev: Labelled data to score both on, as `dev`. Its sentences are left out of the text.
        test: The same, as `test`.
        max_words: The most words of the text that the teacher reads. The student chooses them.
        tokenize: Whether plain text is raw, and must be split into tokens.
        keep_text: Whether the run keeps the words of its predictions.
        seed: The first seed.
        seeds: How many students to train; by default as for `train_ner`.
        cache: A folder that keeps the states of the teacher's encoder for later commands.
        threads: How many cores to use; by default all.
        scheduler: The address of a Dask scheduler, on whose workers the teacher then reads.
        **reading: As for `read_documents`. `types` and `rename` apply to the teacher's entities
            too, and `encoding` and `text_key` to `texts`.

    >>> student = distil(run, "text.de", "student", train="train.conll", test="test.conll")
    >>> student.scores["test"][0].f1 > 50
    True
    """
    options, workers = read_options(reading, distil), thread_count(threads)
    max_words = checked_max_words(max_words)
    plain = ReadOptions(encoding=options.encoding, text_key=options.text_key)
    given = TextInputs(texts, "texts", plain, tokenize, language)
    sources, splits = inputs_of(train, "train"), named_inputs(dev=dev, test=test)
    tagger = open_tagger(run, encoding=options.encoding, cache=cache, threads=workers)
    inherited = tagger if isinstance(tagger, Run) else None
    features = FeatureChoice(
        path_list(clusters), language=language, encoding=options.encoding, teacher=inherited
    )
    seeds = seed_count(seeds, bool(splits))
    recipe = Recipe(
        features, algorithm=STUDENT, seed=seed, seeds=seeds, keep_text=keep_text, threads=workers
    )
    inputs = *given.inputs, *sources, *splits.values(), *paths_of(features.clusters)
    _check_output(output, paths_among(inputs), tagger)
    check_cache(cache, output)

    gold, held_out = read_named(sources, splits, options, teachable_types(tagger, options))
    labelled = {"train": gold} | {split: [source] for split, source in held_out.items()}
    names = [Path(input_name(one)).name for one in given.inputs]
    with open_teacher(tagger, options, output, scheduler) as teacher:
        text = Text(given, tagger, language, labelled)
        known = [document for source in gold for document in source.labelled()]
        recipe.features = with_own_clusters(recipe, tagger, text, known)
        if list_of(tagger):
            recipe.algorithm = ADAGRAD  # A list is not bold.
        tagged = _taught(teacher, text.documents, max_words, recipe)
        if not inherited:  # Without a run's unsure entities, its student would miss too many.
            tagged = without_unsure(tagged)
        name = f"the teacher's tags for {' and '.join(names)}"
        made = [Labelled.of(name, tagged)] if tagged else []
        result = training.train([*gold, *made], recipe, held_out, "Training the student")
        f1 = {split: tagger.score(one.labelled(), options).f1 for split, one in held_out.items()}
        documents = result.splits["train"].documents
        described = {
            "text": Split(made, documents[len(known) :]).description | {"file": ", ".join(names)},
            "train": Split(gold, documents[: len(known)]).description,
        }
        student = result.as_run(described, teacher={"f1": f1, "max_words": max_words})
        student = student if output is None else student.save(output)
    given.faults.raise_if_any("learned from")
    if max_words and not list_of(tagger):  # A model may read no more, not even to be timed.
        documents = [one for split in held_out for one in result.splits[split].documents]
    return Student(student, tagger, documents)


def _check_output(output: StrPath | None, inputs: Sequence[StrPath], teacher: Tagger) -> None:
    RUNS.check_output(output, [*inputs, *teacher.source_files])
    folder = teacher.path if isinstance(teacher, Run) else None
    if output and folder and Path(output).resolve() == folder.resolve():
        raise UsageError(f"{output} is the teacher; choose another output")


def _taught(
    teacher: Teacher, text: Sequence[Document], max_words: int | None, recipe: Recipe
) -> list[Document]:
    """The text with the teacher's labels, or as many of its sentences as `max_words` allows."""
    rules = list_of(teacher.tagger)
    tokenizer = recipe.features.tokenizer(with_matches(rules, text) if rules else text)
    if rules:
        text = tokenizer.tokenized(text)
        if max_words is not None:
            text = _first_words(short_sentences(text, tokenizer), max_words)
        return labelled_by_list(rules, teacher.tagger.name, text, teacher.options)
    if max_words is None:
        return teacher.label(text)
    if sum(map(word_count, tokenizer.tokenized(text))) <= max_words:
        return teacher.label(text)
    sentences, groups = short_sentences(text, tokenizer), recipe.features.groups([], rich=True)
    return [
        *taught_in_rounds(teacher, sentences, max_words, tokenizer, groups, recipe.seed).values()
    ]


def _first_words(sentences: Sequence[Document], most: int) -> Sequence[Document]:
    return sentences[: bisect_right(list(accumulate(map(word_count, sentences))), most)]
