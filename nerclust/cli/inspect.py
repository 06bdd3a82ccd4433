from typing import Annotated

import nerclust
from nerclust.cli.shared import Html, Size, argument, option


def inspect(
    clusters: Annotated[str, argument("DIR", "A cluster folder.")],
    words: Annotated[list[str] | None, argument("[WORD...]", "Without any, an overview.")] = None,
    language: Annotated[str | None, option(metavar="LANG", help="Look only in this one.")] = None,
    k: Size = None,
    html: Html = None,
) -> None:
    """Show words' classes, their mates and the classes aligned to them."""
    from nerclust.clusters.classes import Classes
    from nerclust.io.folders import check_output_file
    from nerclust.report.browser import overview_text, word_text, write_browser

    folder = nerclust.open_clusters(clusters)
    sizes = {size: Classes(folder, size) for size in folder.tables(language)}
    shown, languages = sizes[folder.size(k)], [language] if language else folder.languages
    if html is not None:
        check_output_file(html)
        write_browser(html, list(sizes.values()), shown.k)
    elif not words:
        print(*overview_text(shown, languages[0]), sep="\n")
    for word in words or ():
        print(*word_text(shown, languages, word), sep="\n")
