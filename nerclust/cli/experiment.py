from typing import Annotated

import nerclust
from nerclust.cli.output import show
from nerclust.cli.shared import Threads, argument, option


def experiment(
    plan: Annotated[str, argument("PLAN.toml", "The corpora, language pairs and settings to try.")],
    output: Annotated[str, option("--output", "-o", metavar="DIR", help="For steps and tables.")],
    data: Annotated[
        str | None,
        option(metavar="DIR", help="Where relative paths start; else the plan's folder."),
    ] = None,
    dry_run: Annotated[bool, option("--dry-run", help="List the steps that are left.")] = False,
    encoding: Annotated[str, option(metavar="NAME", help="The encoding of the plan.")] = "utf-8",
    threads: Threads = None,
    scheduler: Annotated[
        str | None,
        option(metavar="ADDRESS", help="Run the steps on this Dask scheduler's workers."),
    ] = None,
) -> None:
    """Try a grid of clusterings, choose on dev, and report on test."""
    from nerclust.experiment import runner
    from nerclust.experiment.study import Study
    from nerclust.report.experiment import experiment_text

    if dry_run:
        show("\n".join(runner.dry_run(Study(plan, output, data, encoding))) or "Nothing is left.")
        return
    results = nerclust.run_experiment(
        plan, output, data=data, encoding=encoding, threads=threads, scheduler=scheduler
    )
    show(experiment_text(results))
