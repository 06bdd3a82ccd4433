"""Stop `cluster` and `train-ner` at random moments, and check that the output is always whole.

python eval/kills.py TEXT LABELLED [--kills 30]
"""

import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

from measure import NERCLUST, measure, parser, print_header, print_row, scratch

SIGNALS = signal.SIGKILL, signal.SIGKILL, signal.SIGINT, signal.SIGTERM


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*")}


def stopped(command, output, seconds, while_writing, chance):
    """Whether the command printed a traceback. Half are stopped once their output is begun."""
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    pattern = f".nerclust-tmp-*.{output.name}"
    earlier = set(output.parent.glob(pattern))
    while while_writing and process.poll() is None and set(output.parent.glob(pattern)) <= earlier:
        time.sleep(0.001)
    time.sleep(chance.uniform(0, 0.03) if while_writing else chance.uniform(0.1, seconds))
    process.send_signal(chance.choice(SIGNALS))
    return b"Traceback" in process.communicate()[1]


def trial(arguments, folder, kills):
    old, new, output = folder / "old", folder / "new", folder / "output"
    measure(*NERCLUST, *arguments, "-o", old)
    command = [*NERCLUST, *map(str, arguments), "--seed", "1", "-o"]
    seconds = measure(*command, new).wall
    for version in old, new:
        (version / "notes.txt").write_text("the user's own")
    found, chance = Counter(), random.Random(0)
    for number in range(kills):
        shutil.rmtree(output, ignore_errors=True)
        shutil.copytree(old, output)
        found["tracebacks"] += stopped([*command, output], output, seconds, number % 2, chance)
        same = [version.name for version in (old, new) if contents(version) == contents(output)]
        found[same[0] if same else "damaged"] += 1
    measure(*command, output)
    clean = contents(output) == contents(new) and len(list(folder.iterdir())) == 3
    print_row(arguments[0], *(found[key] for key in ("old", "new", "damaged", "tracebacks")), clean)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("text", type=Path)
    arguments.add_argument("labelled", type=Path)
    arguments.add_argument("--kills", type=int, default=30)
    options = arguments.parse_args()
    print_header("Command", "Old output", "New output", "Damaged", "Tracebacks", "Next run clean")
    for command in ("cluster", options.text), ("train-ner", options.labelled):
        with scratch() as folder:
            trial(command, folder, options.kills)


if __name__ == "__main__":
    main()
