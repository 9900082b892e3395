"""The facts of a user's own data set: from the YAML that describes it, from its store, or from a look at its files."""

import logging
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from data_pipelines.errors import InputError, require
from data_pipelines.files import read_json, read_text
from data_pipelines.spec import HANDLING

log = logging.getLogger(__name__)
PER_RUN = HANDLING | {"source", "max_cases"}  # not taken over from the run that filled a store


def describe(chosen: DictConfig) -> DictConfig:
    """All the settings, where `chosen` holds conf/dataset/folder.yaml and what the command line adds to it."""
    given = cast(dict[str, Any], OmegaConf.to_container(chosen))
    file, source = given.pop("description"), given.get("source")
    if file or (file := source and _description_of(Path(str(source)).expanduser())):
        return _from_file(Path(file).expanduser(), given)
    store = Path(str(given.get("store")))
    if given.get("store") and (store / "splits.json").exists() and "dataset" in read_json(store / "store.json"):
        facts = {key: value for key, value in read_json(store / "store.json")["dataset"].items() if key not in PER_RUN}
        return cast(DictConfig, OmegaConf.merge({"source": None}, facts, given))
    require(source, "dataset=folder needs the folder that holds the cases. Add dataset.source=DIR.")
    return _from_survey(Path(str(given.pop("source"))), given)


def _description_of(source: Path) -> Path | None:
    """The file that `abupt inspect` wrote here for `source`, or one that is kept with the cases."""
    for file in (Path(f"{source.resolve().name}.yaml"), source / "dataset.yaml"):
        if file.is_file() and (file.parent == source or _load(file).get("source") == str(source.resolve())):
            log.info("Using the facts in %s.", file)
            return file
    return None


def _from_file(file: Path, given: dict[str, Any]) -> DictConfig:
    settings = cast(DictConfig, OmegaConf.merge({"name": file.stem}, _load(file), given))
    missing = sorted(OmegaConf.missing_keys(settings))
    require(not missing, f"{file} still has ??? for {', '.join(missing)}. Answer the questions beside them.")
    return settings


def _load(file: Path) -> DictConfig:
    require(file.is_file(), f"{file} does not exist. `abupt inspect FOLDER` writes such a file.")
    try:
        settings = OmegaConf.create(read_text(file))
    except (YAMLError, OmegaConfBaseException, AssertionError) as error:  # OmegaConf asserts that it is no scalar
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}. Correct it.") from None
    if not isinstance(settings, DictConfig):
        raise InputError(f"{file} holds a list. Write it as settings, one `name: value` to a line.")
    source = settings.get("source", ".")
    if source is not None and (folder := file.parent / Path(str(source)).expanduser()).exists():
        settings.source = str(folder.resolve()).replace("${", r"\${")  # a relative one starts from the file
    return settings


def _from_survey(source: Path, given: dict[str, Any]) -> DictConfig:
    from data_pipelines.inspection.survey import Survey  # not at the top, which Python 3.12 cannot make lazy

    draft = Survey.of(source, given).draft()
    questions = "".join(f"\n  dataset.{key}=...  {question}" for key, question in draft.questions().items())
    require(
        not questions,
        f"The files in {source} do not tell everything. Add these settings, or run `abupt inspect` on that folder "
        f"and answer in the file that it writes.{questions}",
    )
    assumed = [line.strip() for line in draft.as_yaml().splitlines() if "  # confirm" in line]
    log.info("Assumed, as the files do not say:%s", "".join(f"\n  {line}" for line in assumed) or " nothing")
    return cast(DictConfig, OmegaConf.create(draft.as_yaml()))
