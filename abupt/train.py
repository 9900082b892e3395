"""The `train` command."""

from abupt.cli import command
from abupt.config import TrainConfig
lazy from abupt import ranks
lazy from abupt.evaluation.calibration import calibrate
lazy from abupt.evaluation.run import describe, evaluate
lazy from abupt.network import Network
lazy from abupt.training.folder import RunFolder
lazy from abupt.training.run import train
lazy from abupt.training.shortage import advising
lazy from abupt.training.tracking import Tracker


@command("train", TrainConfig, check=lambda config: RunFolder(config.run_dir).check(config))
def main(config: TrainConfig) -> None:
    """Convert a data set if need be, train a surrogate, and score it on the test split.

    The same command starts a run, resumes it, or reports that it is done.

    abupt train                 # the bundled demo: no download, no GPU
    abupt train dataset=shift_wing_m085 dataset.source=my_copy experiment=cpu run_dir=runs/wing
    torchrun --nproc-per-node=4 -m abupt.train dataset=shift_wing_m085  # on four GPUs
    """
    store, folder = train(config), RunFolder(config.run_dir)
    with advising(folder), folder.occupied(), Tracker(config) as tracker:
        network = Network.load(folder.path, config.trainer.device, config.trainer.precision)
        calibrate(network, store, folder.model)
        metrics = evaluate(
            network, store, network.setup.splits["test"], folder.evaluation, config.report, folder.metrics
        )
        tracker.add_evaluation(metrics, folder.evaluation)
    ranks.on_first(lambda: print(f"Test errors of the model in {folder.path}\n\n{describe(metrics)}"))


if __name__ == "__main__":
    main()
