"""HTML pages from the templates beside this file. Users' text is escaped."""

from collections.abc import Iterator, Mapping

from nerclust.io.files import StrPath, new_file


def write_page(
    path: StrPath, template: str, content: Mapping[str, object], private: bool = False
) -> None:
    with new_file(path, private) as file:
        file.writelines(map(str.encode, page_parts(template, content)))


def page_parts(template: str, content: Mapping[str, object]) -> Iterator[str]:
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("nerclust.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.get_template(template).generate(content)
