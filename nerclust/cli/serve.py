from typing import Annotated

import nerclust
from nerclust.cli import shared
from nerclust.cli.output import show
from nerclust.cli.shared import option


def serve(
    run: shared.Tagger,
    host: Annotated[
        str,
        option(
            metavar="ADDRESS", help="Where to listen. Beyond this machine, set NERCLUST_TOKEN too."
        ),
    ] = "127.0.0.1",
    port: Annotated[int, option(metavar="N", help="0 is any free port.")] = 8000,
    rules: shared.Rules = None,
    threshold: shared.Threshold = None,
    types: shared.Types = None,
    rename: shared.Rename = None,
    learn: Annotated[
        str | None,
        option(metavar="FILE", help="Save Label Studio's annotations here, and learn from them."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        option(metavar="NAME", help="A further name of this server, or its proxy's. Repeatable."),
    ] = None,
    print_config: Annotated[
        bool, option("--print-config", help="Print a labelling config for Label Studio, and exit.")
    ] = False,
    encoding: shared.Encoding = "utf-8",
    cache: shared.Cache = None,
) -> None:
    """Tag and redact over HTTP, and pre-annotate for Label Studio."""
    from nerclust.serving.label_config import config_for
    from nerclust.serving.served import ServedTagger

    if print_config:
        tagger = nerclust.open_tagger(run, rules=rules or (), encoding=encoding)
        request = tagger.request_for(types or (), rename or ())
        show(config_for(ServedTagger(tagger, request).types))
        return
    nerclust.serve(
        run,
        host=host,
        port=port,
        rules=rules or (),
        threshold=threshold,
        types=types or (),
        rename=rename or (),
        learn=learn,
        allow_hosts=allow_host or (),
        encoding=encoding,
        cache=cache,
    )
