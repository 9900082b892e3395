"""What the commands share: Hydra overrides in, checked settings out, and errors without a traceback."""

import argparse
import difflib
import inspect
import logging
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf, open_dict
from omegaconf.errors import ConfigKeyError, MissingMandatoryValue, OmegaConfBaseException
from yaml import YAMLError

from abupt.config import as_yaml
from abupt.implied import implied_overrides
from abupt.own_dataset import describe
from data_pipelines.errors import InputError, require

PACKAGE = Path(__file__).resolve().parent
CONF = PACKAGE / "conf" if (PACKAGE / "conf").is_dir() else PACKAGE.parent / "conf"  # a wheel, or a checkout
OmegaConf.register_new_resolver("package", lambda: str(PACKAGE))
OmegaConf.register_new_resolver("first", lambda count, letters: letters[:count])
OmegaConf.register_new_resolver("times", operator.mul)


def command[C](
    name: str, schema: type[C], check: Callable[[C], None] = lambda _: None, positional: str | None = None
) -> Callable[[Callable[[C], None]], Callable[..., None]]:
    """Turn a function of checked settings into the command `name`, with its defaults in conf/.

    `rom.fit` reads conf/rom/fit.yaml. The function's docstring opens `--help`. `--check` also calls `check`.
    The setting `positional` may be given without its name.
    """

    def decorate(function: Callable[[C], None]) -> Callable[..., None]:
        def main(argv: Sequence[str] | None = None) -> None:
            options = _parser(name, inspect.getdoc(function)).parse_intermixed_args(argv)
            with plain_errors():
                overrides = [_named(text, positional) for text in options.overrides]
                config = configure(name, schema, overrides, options.config_dir)
                if options.check:
                    check(config)
                    print(as_yaml(config))
                else:
                    function(config)

        return main

    return decorate


@contextmanager
def plain_errors() -> Iterator[None]:
    """Log to standard error, and end with one message for what the user can put right."""
    logging.basicConfig(format="%(message)s")
    for package in ("abupt", "data_pipelines"):
        logging.getLogger(package).setLevel(logging.INFO)
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def configure[C](name: str, schema: type[C], overrides: Sequence[str] = (), config_dir: Path | None = None) -> C:
    """The settings of command `name` after `overrides`."""
    folder = _defaults(name).parent
    search = [f"hydra.searchpath=[{_quote(f'file://{config_dir.resolve()}')}]"] if config_dir else []
    overrides = [part for text in overrides for part in _own_dataset(text)]
    if name == "train":
        overrides = [*implied_overrides(overrides), *overrides]
    try:
        with initialize_config_dir(str(folder), version_base="1.3"):
            composed = compose(_defaults(name).stem, [*search, *(_override(text, folder) for text in overrides)])
        if "description" in (composed.get("dataset") or {}):
            with open_dict(composed):
                composed.dataset = describe(composed.dataset)
    except MissingConfigException as error:
        known = f" Choose from: {', '.join(error.options)}." if error.options else ""
        raise InputError(f"There is no {(error.missing_cfg_file or '').replace('/', '=')}.{known}") from None
    except (HydraException, OmegaConfBaseException, YAMLError) as error:
        raise InputError(f"{error} {error.__cause__ or ''}") from None
    return checked(schema, composed)


def checked[C](schema: type[C], *layers: Any) -> C:
    """Merge mappings of settings into the dataclass `schema`, refusing unknown names and wrong types."""
    try:
        return cast(C, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), *layers)))
    except MissingMandatoryValue as error:
        raise InputError(f"{error.full_key} is needed. Add {error.full_key}=... to the command.") from None
    except ConfigKeyError as error:
        known = [field.name for field in fields(error.object_type)] if is_dataclass(error.object_type) else []
        close = difflib.get_close_matches(str(error.key), known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The settings there are: {', '.join(known)}."
        raise InputError(f"There is no setting {error.full_key}. {advice}") from None
    except OmegaConfBaseException as error:
        raise InputError(f"{error.full_key or 'A setting'} is wrong: {str(error).splitlines()[0]}.") from None


def _named(text: str, positional: str | None) -> str:
    return f"{positional}={_quote(text)}" if positional and ("=" not in text or Path(text).exists()) else text


def _own_dataset(text: str) -> list[str]:
    """`dataset=FILE.yaml` stands for the group's choice `folder`, described by that file."""
    key, _, file = text.partition("=")
    is_file = key == "dataset" and file.lower().endswith((".yaml", ".yml"))
    return ["dataset=folder", f"dataset.description={_quote(file)}"] if is_file else [text]


def _defaults(name: str) -> Path:
    return CONF / f"{name.replace('.', '/')}.yaml"


def _override(text: str, folder: Path) -> str:
    """Let `key=value` set any key, since the schema judges it, and let a path go without Hydra's quotes."""
    if text.startswith("~"):
        return text
    key, equals, value = text.partition("=")
    require(equals, f"'{text}' is not a setting. Write settings as name=value; --help lists them.")
    key = key.lstrip("+")
    try:
        parsed = OverridesParser.create().parse_override(f"key={value}")
        require(not parsed.is_sweep_override(), f"{text} holds several values. Write a list as {key}=[{value}].")
    except HydraException:
        value = _quote(value)
    return f"{key}={value}" if (folder / key).is_dir() else f"++{key}={value}"


def _quote(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()


def _parser(name: str, description: str | None) -> argparse.ArgumentParser:
    defaults = _defaults(name).read_text()
    groups = [group for group in sorted(_defaults(name).parent.iterdir()) if f" {group.name}:" in defaults]
    choices = [f"  {g.name}={' | '.join(sorted(f.stem for f in g.glob('[!_]*.yaml')))}" for g in groups if g.is_dir()]
    parser = argparse.ArgumentParser(
        f"abupt {name}",
        description=description,
        epilog="\n".join([*(["groups:", *choices, ""] if choices else []), "settings and their defaults:\n", defaults]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("overrides", nargs="*", metavar="name=value", help="Hydra overrides")
    parser.add_argument("--config-dir", type=Path, metavar="DIR", help="a folder of your own groups")
    parser.add_argument("--check", action="store_true", help="check and print the settings, and run nothing")
    return parser
