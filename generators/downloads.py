"""Published files, fetched once from pinned addresses into the user's cache."""

from dataclasses import dataclass
from pathlib import Path

import platformdirs
from filelock import FileLock

from releasegate.generators.inputs import InputError


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    sha256: str

    def fetch(self, alternative: str) -> Path:
        import pooch

        folder = platformdirs.user_cache_path("releasegate") / "data"
        try:
            with FileLock(folder / f"{self.name}.lock"):
                return Path(pooch.retrieve(self.url, f"sha256:{self.sha256}", self.name, folder))
        except (OSError, ValueError) as error:
            raise InputError(
                f"Could not download {self.url}: {error}. Copy the file to {folder / self.name}, or pass {alternative}."
            ) from None
