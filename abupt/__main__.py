"""`abupt NAME ...`, the same as `python -m abupt.NAME ...`."""

import argparse
import runpy
import sys

COMMANDS = {
    "train": "convert a data set if need be, train a surrogate and score it",
    "inspect": "list what is in CFD results, and write a data-set YAML for them",
    "prepare": "convert a data set into a store",
    "evaluate": "score a trained surrogate",
    "predict": "fields and forces for new geometries",
    "study": "compare models, data or settings over many runs",
    "benchmark": "time training and decoding on this machine",
    "scripts": "copy the SLURM scripts, to set them up for your cluster",
    "rom.fit": "fit a reduced-order model to snapshots on one mesh",
    "rom.evaluate": "score a reduced-order model beside linear interpolation",
    "rom.predict": "predict a field, or probes, with a reduced-order model",
    "rom.study": "repeat the POD paper's studies",
}


def main() -> None:
    listing = "\n".join(f"  {name:<14}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        "abupt",
        epilog=f"commands:\n{listing}\n\n`abupt COMMAND --help` lists a command's settings.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND")
    name = parser.parse_args(sys.argv[1:2]).command
    del sys.argv[1]
    runpy.run_module(f"abupt.{name}", run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    main()
