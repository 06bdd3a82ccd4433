"""The `distil` command: train an ordinary run on any tagger's tags, and on gold labels."""

from dataclasses import replace
from pathlib import Path
from typing import Unpack

from nerclust.clusters.folder import paths_of
from nerclust.crf.learners.registry import ADAGRAD
from nerclust.errors import UsageError
from nerclust.formats.in_memory import (
    Data,
    InMemory,
    input_name,
    inputs_of,
    named_inputs,
    paths_among,
)
from nerclust.formats.labelled import Labelled, read_named
from nerclust.formats.options import Reading, ReadOptions, read_options
from nerclust.io.checkpoints import check_cache, open_checkpoints
from nerclust.io.executors import thread_count
from nerclust.io.files import StrPath, StrPaths, path_list
from nerclust.runs.folder import RUNS
from nerclust.runs.run import Run
from nerclust.tagging.inputs import TextInputs
from nerclust.tagging.opening import AnyTagger, open_tagger
from nerclust.teaching.sides import Student
from nerclust.teaching.teacher import taught
from nerclust.training import train as training
from nerclust.training.feature_choice import FeatureChoice
from nerclust.training.recipe import Recipe, seed_count
from nerclust.training.result import Split

# The teacher was trained to be bold, so its student need not be bolder still.
_ALGORITHM = replace(ADAGRAD, settings={"miss_cost": 1})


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
    tokenize: bool = False,
    keep_text: bool = False,
    seed: int = 0,
    seeds: int | None = None,
    cache: StrPath | None = None,
    threads: int | None = None,
    **reading: Unpack[Reading],
) -> Student:
    """Train a quick run on the tags that a teacher gives to plain text. After a kill it goes on.

    Args:
        run: The teacher, which is any tagger, as for `open_tagger`.
        texts: Files, folders, `Document`s or a table. Any labels in them are ignored.
        output: The run folder to write. Without it, the run stays in memory.
        train: Gold labels to learn from too.
        clusters: Cluster folders or tables, in place of the teacher's.
        language: The code of the text's language, for the tokeniser and the choice of tables.
        dev: Labelled data to score both on, as `dev`.
        test: The same, as `test`.
        tokenize: Whether plain text is raw, and must be split into tokens.
        keep_text: Whether the run keeps the words of its predictions.
        seed: The first seed.
        seeds: How many students to train; by default as for `train_ner`.
        cache: A folder that keeps the states of the teacher's encoder for later commands.
        threads: How many cores to use; by default all.
        **reading: As for `read_documents`. `types` and `rename` apply to the teacher's entities
            too, and `encoding` and `text_key` to `texts`.

    >>> student = distil(run, "text.de", "student", train="train.conll", test="test.conll")
    >>> student.scores["test"][0].f1 > 50
    True
    """
    options, workers = read_options(reading, distil), thread_count(threads)
    plain = ReadOptions(encoding=options.encoding, text_key=options.text_key)
    text = TextInputs(texts, "texts", plain, tokenize, language)
    sources, splits = inputs_of(train, "train"), named_inputs(dev=dev, test=test)
    teacher = open_tagger(run, encoding=options.encoding, cache=cache, threads=workers)
    inherited = teacher if isinstance(teacher, Run) else None
    features = FeatureChoice(
        path_list(clusters), language=language, encoding=options.encoding, teacher=inherited
    )
    recipe = Recipe(
        features,
        algorithm=_ALGORITHM,
        seed=seed,
        seeds=seed_count(seeds, bool(splits)),
        keep_text=keep_text,
        threads=workers,
    )
    inputs = *text.inputs, *sources, *splits.values(), *paths_of(features.clusters)
    RUNS.check_output(output, [*paths_among(inputs), *teacher.source_files])
    if (
        output
        and inherited
        and inherited.path
        and Path(output).resolve() == inherited.path.resolve()
    ):
        raise UsageError(f"{output} is the teacher; choose another output")
    check_cache(cache, output)

    gold, held_out = read_named(sources, splits, options)
    labelled = {document.text for source in gold for document in source.labelled()}
    with open_checkpoints(None, output) as checkpoints:
        # In context, the pieces of a text do not depend on how a pipe delivers it.
        tagged = list(
            taught(teacher, text.documents(teacher, in_context=True), language, checkpoints)
        )
        new = [document for document in tagged if document.text not in labelled]
        names = [Path(input_name(one)).name for one in text.inputs]
        name = f"the teacher's tags for {' and '.join(names)}"
        choice = ReadOptions(types=options.types, rename=options.rename)
        made = [Labelled(InMemory(name, new), choice)] if new or not gold else []
        result = training.train([*gold, *made], recipe, held_out, "Training the student")
        teachers_f1 = {
            split: teacher.score(source.labelled(), choice).f1 for split, source in held_out.items()
        }
        documents, count = (
            result.splits["train"].documents,
            sum(len(source.documents) for source in gold),
        )
        described = {
            "text": Split(made, documents[count:]).description() | {"file": ", ".join(names)},
            "train": Split(gold, documents[:count]).description(),
        }
        student = result.as_run(described, teacher={"f1": teachers_f1})
        student = student if output is None else student.save(output)
    text.faults.raise_if_any("learned from")
    return Student(student, teacher, documents)
