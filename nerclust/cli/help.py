"""`--help` with the commands by job, and with the few common flags before the others."""

from typing import Any

from typer.core import TyperCommand, TyperGroup

JOBS = {
    "Start here": "demo cluster train-ner compare",
    "Use a tagger": "tag redact restore serve evaluate",
    "Get more from few labels": "select transfer distil",
    "Look at data, and convert it": "check inspect convert corpora",
    "Give the clusters to other taggers": "annotate export",
    "Research and translation": "experiment align links mt",
}

# Flags that are not listed here are common.
_HEADINGS = {
    "How the input is read": """--input-format --types --rename --empty --text-key --offsets
        --encoding --token-column --tag-column --tag-names --gold-base""",
    "Large jobs": "--threads --min-count --max-vocabulary --max-vectors --cache --scheduler",
    "Research": """--seed --algorithm --tune --unit --strict --source-tags --beta --min-association
        --bilingual-only --drop-diagonal --search --spelling-weight --translation-weight --links
        --aligner --link-weights --agreement-bonus --symmetrize --phrases --max-phrase --order
        --phrase-table --reordering-table --distortion-limit --beam --rounds --tags""",
}
_COMMON_HERE = {("redact", "--types"), ("select", "--unit")}
_HEADING_OF = {flag: heading for heading, flags in _HEADINGS.items() for flag in flags.split()}


class GroupedHelp(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[Any]] = {name: [] for name in ("Arguments", "Options", *_HEADINGS)}
        for parameter in self.get_params(ctx):
            usual = "Options" if parameter.param_type_name == "option" else "Arguments"
            if row := parameter.get_help_record(ctx):
                is_common = (self.name, parameter.opts[0]) in _COMMON_HERE
                heading = usual if is_common else _HEADING_OF.get(parameter.opts[0], usual)
                sections[heading].append(row)
        for heading, rows in sections.items():
            if rows:
                with formatter.section(heading):
                    formatter.write_dl(rows)


class GroupedCommands(TyperGroup):
    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for job, names in JOBS.items():
            with formatter.section(job):
                formatter.write_dl(
                    (name.ljust(width), self.commands[name].get_short_help_str(100))
                    for name in names.split()
                )
