"""The `predict` command."""

from abupt.cli import command
from abupt.prediction.settings import PredictConfig
from data_pipelines.errors import require
lazy from abupt.prediction.run import predict

MOST_SHOWN = 20


@command("predict", PredictConfig)
def main(config: PredictConfig) -> None:
    """Forces and fields for new geometries, with no CFD mesh.

    abupt predict checkpoint=runs/wing geometry=wing.stl conditions.alpha=2 output=out
    abupt predict checkpoint=runs/wing geometry=wings/ 'conditions.alpha=[0,2,4]' volume.slices.y=10
    abupt predict checkpoint=runs/wing designs=designs.csv
    """
    rows = predict(config)
    done = [row for row in rows if "error" not in row]
    for row in done[:MOST_SHOWN]:
        forces = f"{row['name']}: {_force(row, 'drag')}, {_force(row, 'lift')}, cd {row['cd']:.4g}, cl {row['cl']:.4g}"
        print(forces + (f"\n  warning: {row['warnings']}" if row["warnings"] else ""))
    if done:
        flagged = sum(bool(row["warnings"]) for row in done)
        print(f"Wrote {config.output / 'forces.csv'}: {len(done)} predicted, {flagged} with warnings.")
    errors = dict.fromkeys(row["error"] for row in rows if "error" in row)
    require(not errors, "\n".join(errors))


def _force(row: dict, name: str) -> str:
    layout = ",.0f" if abs(row["drag"]) >= 100 else ".3g"
    reach = "" if row[f"{name}_high"] is None else f" ± {row[f'{name}_high'] - row[name]:{layout}}"
    return f"{name} {row[name]:{layout}}{reach} N"


if __name__ == "__main__":
    main()
