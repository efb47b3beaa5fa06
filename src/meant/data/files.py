"""An input file, on disk or in a zip archive, with the views of it that formats share."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any, cast

from meant.core.errors import DataError
from meant.core.limits import MAX_FILE_BYTES
from meant.data.documents import Entry, parse_json, parse_yaml
from meant.data.encodings import decode

GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
BYTES_A_CELL = 50
"""What a cell counts towards the size limit beside its text, where a format packs empty ones to nothing."""

_LITTER = ("__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini")
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[{\]])')
_YAML_START = re.compile(r"""(\s*+#.*+)*+\s*+(---|%YAML|["']?\w+["']? *:(\s|$))""")


def suffix_of(path: str | PurePath) -> str:
    """The ending that names a file's format: `.csv` for `Data.CSV.gz`."""
    return PurePath(str(path).lower().removesuffix(".gz")).suffix


def is_litter(name: str) -> bool:
    """Hidden files, Office's lock files, and what systems and tools leave behind."""
    return name.startswith((".", "~$")) or name in _LITTER


def split_lines(text: str) -> Iterator[str]:
    """Lazily, endings kept. Unlike `str.splitlines`, only CR and LF end a line."""
    return (match[0] for match in re.finditer(r"[^\r\n]*+(?:\r\n?|\n)|[^\r\n]++", text))


@contextmanager
def input_errors(name: str) -> Iterator[None]:
    """Turns what can go wrong in fetching a file's text into a message."""
    try:
        yield
    except DataError:
        raise
    except FileNotFoundError:
        raise DataError(f"{name} does not exist. Check the path.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, NotImplementedError) as error:
        raise DataError(f"{name} cannot be unpacked ({error}). Export or download it again.") from None
    except (OSError, ValueError) as error:  # a NUL in a path, or a wrong offset in an archive
        raise DataError(f"{name} cannot be read: {getattr(error, 'strerror', None) or error}.") from None


def check_size(size: float, name: str) -> None:
    if size > MAX_FILE_BYTES:
        raise DataError(f"{name} is over the limit of {MAX_FILE_BYTES >> 30} GB, unpacked. Use a part of it.")


def unzipped(stream: io.BufferedReader) -> IO[bytes]:
    """The stream itself, or what it unpacks to if it is gzipped."""
    return cast(IO[bytes], gzip.GzipFile(fileobj=stream)) if stream.peek(2).startswith(GZIP_MAGIC) else stream


@dataclass(eq=False)
class File:
    location: Path | zipfile.Path
    name: str
    """As messages show it."""
    root: Path | None = None
    """The data folder, which no path that the file names may leave. An archive confines itself."""
    share: float = 1
    """The part of the size limit that it may unpack to. The members of an archive have one between them."""

    @classmethod
    def at(cls, path: Path) -> "File":
        return cls(path, str(path), path.parent)

    @property
    def suffix(self) -> str:
        return suffix_of(self.name)

    @property
    def base_name(self) -> str:
        return PurePath(self.name).name

    @cached_property
    def data(self) -> bytes:
        with input_errors(self.name):
            if isinstance(self.location, Path):
                check_size(self.location.stat().st_size, self.name)
            with self.location.open("rb") as stream:
                data = stream.read(MAX_FILE_BYTES + 1) if self._is_pipe() else stream.read()
            check_size(len(data), self.name)
            if not data.startswith(GZIP_MAGIC):
                return data
            # Seeking measures without keeping anything, so that a bomb is refused in little memory.
            size = gzip.GzipFile(fileobj=io.BytesIO(data)).seek(int(MAX_FILE_BYTES * self.share) + 1)
            check_size(size / self.share, self.name)
            return gzip.decompress(data)

    def _is_pipe(self) -> bool:
        return isinstance(self.location, Path) and not self.location.is_file()

    @cached_property
    def archive(self) -> zipfile.ZipFile | None:
        if not self.data.startswith(ZIP_MAGIC):
            return None
        with input_errors(self.name):
            archive = zipfile.ZipFile(io.BytesIO(self.data))
        check_size(sum(member.file_size for member in archive.infolist()), self.name)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise DataError(f"{self.name} needs a password. Unpack it, and name the folder.")
        # zipfile unpacks the other methods without bound, whatever size the archive states.
        if any(member.compress_type not in _ZIP_METHODS for member in archive.infolist()):
            raise DataError(f"{self.name} is not packed with Deflate. Unpack it, and name the folder.")
        return archive

    @cached_property
    def text(self) -> str:
        return decode(self.data, self.name)

    def lines(self) -> Iterator[tuple[str, str]]:
        """Each line's place, and the line without its ending."""
        for number, line in enumerate(split_lines(self.text), 1):
            yield f"{self.name}:{number}", line.rstrip("\r\n")

    @cached_property
    def json(self) -> Any:
        """The file as one JSON value, or None where it does not set out to be one."""
        if _JSON_START.match(self.text) or (self.suffix == ".json" and self.text.strip()):
            return parse_json(self.text, self.name)
        return None

    def json_with(self, *keys: str) -> bool:
        return isinstance(self.json, Entry) and all(key in self.json for key in keys)

    def json_object(self) -> Entry:
        if not isinstance(self.json, Entry):
            raise DataError(f"{self.name} holds no JSON object, as it does in an export. Export it again.")
        return self.json

    @cached_property
    def _yaml_documents(self) -> list[Any]:
        return parse_yaml(self.text, self.name)

    @property
    def yaml(self) -> list[Entry]:
        """The mappings among the file's YAML documents."""
        return [document for document in self._yaml_documents if isinstance(document, Entry)]

    @cached_property
    def document(self) -> Any:
        """The file's JSON value or its one YAML document, or None. YAML that does not parse is None too."""
        if self.suffix not in (".yml", ".yaml"):
            return self.json
        with suppress(DataError):
            if len(documents := list(filter(None, self._yaml_documents))) == 1:
                return documents[0]
        return None

    def yaml_with(self, line_start: str) -> list[Entry]:
        """The same, but only if a line starts so: other programs' YAML is never parsed."""
        is_yaml = self.suffix in (".yml", ".yaml") or _YAML_START.match(self.text)
        found = is_yaml and re.search(rf"""(?:^|[\r\n{{,]) *+["']?(?:{line_start})""", self.text)
        return self.yaml if found else []

    def beside(self, path: str) -> "File":
        """The file at a path from this one's folder. It need not exist."""
        folder: Any = self.location.parent
        file = File(folder / path, str(PurePath(self.name).parent / path), self.root)
        if file.leaves_root():
            raise DataError(f"{file.name} leads out of the data folder. Copy the file into the folder.")
        return file

    def names_in(self, folder: str) -> list[str]:
        """What the folder at a path from this file's folder holds, sorted. Empty if there is none."""
        parent: Any = self.location.parent
        location = parent if folder == "." else parent / folder
        with input_errors(self.name):
            if not (location.is_dir() and (folder == "." or location.exists())):
                return []
            return sorted(each.name for each in location.iterdir() if not is_litter(each.name))

    def is_folder(self) -> bool:
        with input_errors(self.name):
            return self.location.is_dir()

    def exists(self) -> bool:
        with input_errors(self.name):
            return self.location.exists() and self.location.is_file()

    def leaves_root(self) -> bool:
        if self.root is None or not isinstance(self.location, Path):
            return False
        with input_errors(self.name):
            return not Path(os.path.realpath(self.location)).is_relative_to(self.root.resolve())
