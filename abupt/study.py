"""The `study` command."""

import argparse
import logging
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path

from abupt import train
from abupt.cli import plain_errors
from abupt.studies.plan import Plan, Run, plan, shipped
from data_pipelines.errors import require
from data_pipelines.files import atomic
lazy from abupt.studies.results import gather, time_decoding, write_results
lazy from abupt.training.folder import RunFolder
lazy from data_pipelines.prepare import prepare

log = logging.getLogger("abupt.study")


def main(argv: Sequence[str] | None = None) -> None:
    """Run a comparison, or go on with it, and write its table and figure.

    abupt study models dataset=shift_suv slurm=launch
    abupt study cases dataset=shift_wing_m085 dataset.source=my_copy experiment=cpu seeds=3

    seeds=5        runs for each variant
    output=DIR     for the runs, table.csv and report.html; runs/STUDY-DATASET by default
    slurm=DIR      queue the runs as an array, with the scripts in DIR; repeat the command once they end
    decode=[...]   the numbers of points that a study of inference times decodes
    Any other setting is one of `abupt train`, and applies to every run.
    """
    parser = argparse.ArgumentParser(
        "abupt study", description=main.__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("study", help=f"a YAML file, or one of: {', '.join(shipped())}")
    parser.add_argument("overrides", nargs="*", metavar="name=value")
    parser.add_argument("--check", action="store_true", help="check and print the runs, and start none")
    options = parser.parse_intermixed_args(argv)
    with plain_errors():
        planned = plan(options.study, options.overrides)
        if options.check:
            print(_lines(planned.runs), end="")
        else:
            _carry_out(planned)


def _carry_out(planned: Plan) -> None:
    study = planned.study
    waiting = [] if study.decode else [run for run in planned.runs if not _is_done(run)]
    if waiting:
        _, splits = prepare(planned.base.dataset)  # whole, so that the split does not depend on the first variant
        planned = planned.within(len(splits["train"]))
        kept = {run.config.run_dir for run in planned.runs}
        waiting = [run for run in waiting if run.config.run_dir in kept]
    if waiting and study.slurm:
        return _queue(waiting, study.slurm, planned.output / "runs.txt")
    for number, run in enumerate(waiting, 1):
        log.info("Run %d of %d: %s, seed %d", number, len(waiting), run.variant, run.config.seed)
        train.main(run.overrides)
    for row in write_results(planned, time_decoding(planned) if study.decode else gather(planned)):
        print(row.pop("variant"), *(f"  {column:<28}{value}" for column, value in row.items()), sep="\n")
    return print(f"Written to {planned.output}")


def _is_done(run: Run) -> bool:
    folder = RunFolder(run.config.run_dir)
    folder.check(run.config)
    return (folder.evaluation / "metrics.json").exists()


def _queue(runs: list[Run], scripts: Path, file: Path) -> None:
    require((scripts / "submit").is_file(), f"{scripts} has no submit script. Make it with: abupt scripts {scripts}")
    with atomic(file) as draft:
        draft.write_text(_lines(runs))
    job = subprocess.run([scripts.resolve() / "submit", "sweep", file], stdout=subprocess.PIPE, text=True, check=False)
    require(job.returncode == 0, f"The runs in {file} were not queued.")
    print(f"Queued {len(runs)} runs as job {job.stdout.strip()}. Once they end, repeat this command for the table.")


def _lines(runs: list[Run]) -> str:
    return "".join(f"{shlex.join(run.overrides)}\n" for run in runs)


if __name__ == "__main__":
    main()
