"""The `train` command."""

from abupt.cli import command
from abupt.config import TrainConfig
lazy from abupt.evaluation.run import describe, evaluate
lazy from abupt.network import Network
lazy from abupt.training.run import train


@command("train", TrainConfig)
def main(config: TrainConfig) -> None:
    """Convert a data set if need be, train a surrogate, and score it on the test split.

    The same command starts a run, resumes it, or reports that it is done.

    abupt train                 # the bundled demo: no download, no GPU
    abupt train dataset=shift_wing_m085 dataset.source=my_copy experiment=cpu run_dir=runs/wing
    """
    store = train(config)
    network = Network.load(config.run_dir, config.trainer.device, config.trainer.precision)
    metrics = evaluate(network, store, network.setup.splits["test"], config.run_dir / "evaluation")
    print(f"Test errors of the model in {config.run_dir}\n\n{describe(metrics)}")


if __name__ == "__main__":
    main()
