"""The `scripts` command."""

import argparse
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from abupt.cli import CONF


def main(argv: Sequence[str] | None = None) -> None:
    """Copy the SLURM scripts to a folder, where you can set them up for your cluster."""
    parser = argparse.ArgumentParser("abupt scripts", description=main.__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=Path("launch"), help="a new folder; launch by default")
    folder = parser.parse_args(argv).folder
    try:
        shutil.copytree(CONF.with_name("launch"), folder)
    except OSError as error:
        sys.exit(f"error: {error}. Name a new folder that you can write to.")
    (folder / "submit").chmod(0o755)  # not every installer keeps a file's mode
    print(f"Describe your cluster in {folder / 'site.sh'}, then see `{folder / 'submit'} --help`.")


if __name__ == "__main__":
    main()
