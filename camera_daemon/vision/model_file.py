"""Models on disk: `.npz` without pickle, with a kind, a label and a format version."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError

import numpy as np

from camera_daemon.arrays import Array
from camera_daemon.types import InputError

FORMAT_VERSION = 1
MOST_BYTES = 32 << 20
SHIPPED = Path(__file__).parent.parent / "models"
_BAD_ARCHIVE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    TokenError,
    SyntaxError,
)
_BAD_CONTENT = (ValueError, TypeError, IndexError, OverflowError, MemoryError)


def save_model(path: Path, kind: str, label: str, arrays: Mapping[str, Array]) -> None:
    header = {
        "format_version": np.array(FORMAT_VERSION),
        "kind": np.array(kind),
        "label": np.array(label),
    }
    with path.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **header, **arrays)


@contextmanager
def reading_model(path: Path, kind: str) -> Iterator[dict[str, Array]]:
    """Yields the arrays. Whatever the block finds wrong with them is reported as damage."""
    with path.open("rb") as file:
        try:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MOST_BYTES:
                raise InputError(f"{path}: the model unpacks to over {MOST_BYTES >> 20} MB")
            file.seek(0)
            arrays = {name: np.asarray(array) for name, array in np.load(file).items()}
            if int(arrays["format_version"]) != FORMAT_VERSION:
                found = arrays["format_version"]
                raise InputError(f"{path}: model format {found} is not known to this release")
            if str(arrays["kind"]) != kind:
                raise InputError(f"{path}: a {arrays['kind']} model, but detector.method is {kind}")
            if any(
                array.dtype.kind == "f" and not np.isfinite(array).all()
                for array in arrays.values()
            ):
                raise ValueError("a value is not finite")
            yield arrays
        except KeyError as error:
            raise InputError(f"{path}: damaged model: it lacks {error}") from None
        except _BAD_ARCHIVE + _BAD_CONTENT as error:
            raise InputError(f"{path}: damaged model: {str(error).partition(chr(10))[0]}") from None
