"""Run the recipes of docs/shipping.md. They need datasets, pyspark and Java.

python eval/recipes.py
"""

import os
import re
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from measure import scratch

import nerclust

PAGE = Path(__file__).resolve().parents[1] / "docs/shipping.md"
LOCAL = {
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
    "PYSPARK_SUBMIT_ARGS": "--master local[2] --conf spark.ui.enabled=false pyspark-shell",
    "HF_HUB_OFFLINE": "1",
}


def main():
    os.environ.update(LOCAL)
    opening, *recipes = re.findall(r"```python\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL)
    # The workers must do without the folder.
    removal = "assert entities_of(['Es regnet.']) == [[]]\nimport shutil; shutil.rmtree('run')\n"
    with scratch() as folder:
        nerclust.train_ner(files("nerclust.corpora") / "sample/train.conll", folder / "run")
        (folder / "script.py").write_text("".join([opening, removal, *recipes]), "utf-8")
        printed = subprocess.check_output([sys.executable, "script.py"], cwd=folder, text=True)
    print(printed)
    sys.exit(len(re.findall(r"12\D+19\D+LOC", printed)) != len(recipes))


if __name__ == "__main__":
    main()
