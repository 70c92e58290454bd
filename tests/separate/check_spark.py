"""`tox -e spark`: the manual's recipe, on local PySpark."""

import os
import re
import sys
from pathlib import Path

from pyspark.sql import SparkSession


def test_the_recipe():
    manual = (Path(__file__).parents[2] / "docs/recipes.md").read_text(encoding="utf-8")
    (code,) = (b for b in re.findall(r"```python\n(.*?)```", manual, re.S) if "pyspark" in b)
    names = {}
    exec(code, names)
    os.environ |= {"PYSPARK_PYTHON": sys.executable, "SPARK_LOCAL_IP": "127.0.0.1"}
    with (
        SparkSession.builder.master("local[2]")
        .config("spark.ui.enabled", False)
        .getOrCreate() as spark
    ):
        rows = [(1, "CafÃ©"), (2, None), (3, "×àéíèê ñî ñâèñòêîì")]
        repaired = names["repair_frame"](spark.createDataFrame(rows, "id int, name string"))
        assert list(map(tuple, repaired.collect())) == [
            (1, "Café"),
            (2, None),
            (3, "Чайник со свистком"),
        ]
