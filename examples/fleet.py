"""Exports many recordings on Spark's executors, and ranks deoptimizing methods and pauses by service.

    spark-submit fleet.py RECORDINGS DATASET

RECORDINGS has a folder for each service, with a recording or a log for each JVM. Every executor must see both folders,
and have jitlens on its PATH.
"""

import subprocess
import sys
from pathlib import Path

from pyspark.sql import SparkSession

TRAPS = """
    SELECT * FROM (
        SELECT service, method, count(*) AS traps, count(DISTINCT run) AS jvms,
               row_number() OVER (PARTITION BY service ORDER BY count(*) DESC, method) AS rank
        FROM traps GROUP BY service, method
    ) WHERE rank <= 5 ORDER BY service, rank
"""
PAUSES = """
    SELECT service, count(DISTINCT run) AS jvms, count(*) AS pauses,
           percentile_disc(0.99) WITHIN GROUP (ORDER BY time_ms) AS p99_ms, max(time_ms) AS max_ms
    FROM pauses GROUP BY service ORDER BY p99_ms DESC
"""


def export(recording: Path, dataset: Path) -> list[str]:
    """Gives the message if it fails. A task that runs twice writes the same files twice."""
    options = ["--to", "parquet", "--output", str(dataset), f"--service={recording.parent.name}"]
    done = subprocess.run(["jitlens", "export", *options, str(recording)], capture_output=True, text=True, check=False)
    return [done.stderr.strip()] if done.returncode else []


def main(recordings: Path, dataset: Path) -> None:
    spark = SparkSession.builder.appName("jitlens fleet").getOrCreate()
    paths = sorted(recordings.glob("*/*"))
    tasks = spark.sparkContext.parallelize(paths, len(paths) // 50 + spark.sparkContext.defaultParallelism)
    for failure in tasks.flatMap(lambda path: export(path, dataset)).collect():
        print(failure, file=sys.stderr)
    for table, query in [("traps", TRAPS), ("pauses", PAUSES)]:
        spark.read.parquet(str(dataset / table)).createOrReplaceTempView(table)
        spark.sql(query).show(1000, truncate=False)


if __name__ == "__main__":
    main(*(Path(argument).resolve() for argument in sys.argv[1:]))
