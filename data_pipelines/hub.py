"""The Hugging Face Hub: listings and verified downloads, with retries and with advice for each way to fail."""

import hashlib
import logging
import time
from collections.abc import Callable
from pathlib import Path

import httpx2
from huggingface_hub import HfApi, RepoFile, constants, errors, get_token
from huggingface_hub.utils import disable_progress_bars

from data_pipelines.errors import InputError, Unreachable

log = logging.getLogger(__name__)
WAITS = (2, 10, 60)  # seconds between attempts, on top of the client's own retries
DOWNLOADS = 3  # of a file whose content is wrong


def list_files(repo: str, revision: str | None) -> tuple[str, dict[str, tuple[int, str]]]:
    """The commit that `revision` of a data set stands for, and the size and hash of each of its files."""

    def listing(api: HfApi) -> tuple[str, dict[str, tuple[int, str]]]:
        api.auth_check(repo, repo_type="dataset")  # a gated repository can be listed, but not read
        commit = str(api.dataset_info(repo, revision=revision).sha)
        tree = api.list_repo_tree(repo, repo_type="dataset", revision=commit, recursive=True)
        files = (file for file in tree if isinstance(file, RepoFile))
        return commit, {file.path: (file.size, file.lfs.sha256 if file.lfs else file.blob_id) for file in files}

    return _patiently(listing, f"datasets/{repo}")


def download(repo: str, commit: str, name: str, digest: str, folder: Path) -> Path:
    """Fetch a file of a data set into `folder`, past the Hub's cache. The client itself checks only the size."""

    def fetch(api: HfApi) -> Path:
        return Path(api.hf_hub_download(repo, name, repo_type="dataset", revision=commit, local_dir=folder))

    for _ in range(DOWNLOADS):
        with disable_progress_bars():
            file = _patiently(fetch, f"datasets/{repo}")
        if _matches(file, digest):
            return file
        file.unlink()
    raise InputError(
        f"{name} did not match its hash in {DOWNLOADS} downloads: it is corrupt on the Hub, or a proxy changes it. "
        f"Tell the owners of {repo}."
    )


def fetch_model_file(repo: str, filename: str) -> Path:
    """A file of a model repository, kept in the Hub's cache, where it is found offline too."""
    return _patiently(lambda api: Path(api.hf_hub_download(repo, filename)), repo)


def _matches(file: Path, digest: str) -> bool:
    """Large files go by their SHA-256, the others by git's hash of a blob."""
    start = hashlib.sha256() if len(digest) == 64 else hashlib.sha1(b"blob %d\0" % file.stat().st_size)
    with file.open("rb") as handle:
        return hashlib.file_digest(handle, lambda: start).hexdigest() == digest


def _patiently[T](request: Callable[[HfApi], T], page: str) -> T:
    waits = list(WAITS)
    while True:
        try:
            return request(HfApi(constants.ENDPOINT))
        except errors.HFValidationError as error:
            raise Unreachable(f"{page} is neither a local path nor a repository on the Hub: {error}") from None
        except (httpx2.HTTPError, errors.LocalEntryNotFoundError, errors.OfflineModeIsEnabled) as error:
            # A download reports any failed request as a file that is missing from the cache.
            cause = error.__cause__ or error if isinstance(error, errors.LocalEntryNotFoundError) else error
            _raise_if_lasting(cause, f"{constants.ENDPOINT}/{page}")
            reason = f"status {_status(cause)}" if _status(cause) else type(cause).__name__
            if not waits:
                raise Unreachable(
                    f"The Hub at {constants.ENDPOINT} does not answer ({reason}). Check the network and any proxy, "
                    "then repeat the command: what is finished is kept."
                ) from None
            log.warning("The Hub does not answer (%s). Trying again in %d s.", reason, waits[0])
            time.sleep(waits.pop(0))


def _raise_if_lasting(error: BaseException, url: str) -> None:
    """Raise, with advice, for a failure that waiting will not cure."""
    status = _status(error)
    if isinstance(error, errors.OfflineModeIsEnabled):
        raise Unreachable(f"{url} is needed, but HF_HUB_OFFLINE is set. Unset it, or give a local copy.") from None
    if isinstance(error, errors.RemoteEntryNotFoundError):
        raise InputError(f"{error.response.url} does not exist. Check the files at {url}.") from None
    if isinstance(error, errors.RevisionNotFoundError):
        advice = f"{url} has no such revision. Correct dataset.revision."
    elif status == 404 or type(error) is errors.RepositoryNotFoundError:
        advice = (
            f"There is no local path of that name, and {url} does not exist or is private. "
            "Correct the name, or run `hf auth login` with an account that can see it."
        )
    elif status in (401, 403) and not get_token():
        advice = f"{url} needs a token, and none is set. Ask for access there, then `hf auth login` or set HF_TOKEN."
    elif status == 401:
        advice = f"{url} does not accept the token: it is wrong or has expired. Run `hf auth login`, or renew HF_TOKEN."
    elif status == 403:
        advice = (
            f"{url} has not approved this account. Request access there and wait for the approval. "
            "A fine-grained token also needs the scope that reads public gated repositories."
        )
    else:
        return
    raise Unreachable(advice) from None


def _status(error: BaseException) -> int | None:
    return getattr(getattr(error, "response", None), "status_code", None)
