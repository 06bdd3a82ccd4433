"""Print for people. Names of files and users' text may hold codes that would steer a terminal."""

import sys

from nerclust.errors import printable


def show(*values: object, sep: str = " ", end: str = "\n", to_stderr: bool = False) -> None:
    text = "\n".join(map(printable, sep.join(map(str, values)).split("\n"))) + end
    if to_stderr:
        print(text, end="", file=sys.stderr)
    else:
        from nerclust.io.files import write_text

        encoding = sys.stdout.encoding  # It may lack the letters of a name.
        write_text("-", [text.encode(encoding, "backslashreplace").decode(encoding)], encoding)
