from typing import Annotated

import nerclust
from nerclust.cli.output import show
from nerclust.cli.shared import Html, Size, argument, option
from nerclust.errors import UsageError


def inspect(
    clusters: Annotated[str, argument("DIR|RUN", "A cluster folder, or a run.")],
    words: Annotated[
        list[str] | None, argument("[WORD...]", "For a run, types. Without any, an overview.")
    ] = None,
    language: Annotated[str | None, option(metavar="LANG", help="Look only in this one.")] = None,
    k: Size = None,
    html: Html = None,
) -> None:
    """Show words' classes, their mates and aligned classes; or a run's strongest features."""
    from nerclust.clusters.classes import Classes
    from nerclust.clusters.folder import table_names
    from nerclust.io.folders import check_output_file
    from nerclust.report.browser import overview_text, word_text, write_browser
    from nerclust.runs.folder import RUNS, load_glossary

    if RUNS.holds(clusters):
        from nerclust.report.weights import weights_text

        if html or k or language:
            raise UsageError(
                "--html, -k and --language are for cluster folders; see evaluate --html"
            )
        run = nerclust.open_run(clusters)
        model = run.model.cascade.layers[0]
        if not (weights := model.state_weights()):
            raise UsageError(f"{clusters}: its learner has no weights to show")
        glossary = load_glossary(run.files, run.model)
        lines = weights_text(*weights, model.labels, glossary, words or [])
        show(*lines, sep="\n", end="")
        return
    folder = nerclust.open_clusters(clusters)
    asked = folder.tables(language)
    alike = [name for name in table_names(folder) if folder.tables(name).keys() == asked.keys()]
    sizes = {size: Classes(folder, size, alike) for size in asked}
    shown, languages = sizes[folder.size(k, language)], [language] if language in alike else alike
    if html is not None:
        check_output_file(html)
        write_browser(html, list(sizes.values()), shown.k)
    elif not words:
        show(*overview_text(shown, languages[0]), sep="\n")
    others = [] if language or k else [name for name in table_names(folder) if name not in alike]
    views = [
        (shown, languages),
        *((Classes(folder, folder.size(None, n), [n]), [n]) for n in others),
    ]
    for word in words or ():
        for classes, names in views:
            show(*word_text(classes, names, word), sep="\n")
