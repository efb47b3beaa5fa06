"""Reads files, folders and archives, each with the format that recognises it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from meant.data.columns import ColumnError, ShapeError
from meant.data.files import File, input_errors
from meant.data.folders import Parts, archive_files, folder_files, split_texts, splits_by_name
from meant.data.formats import FORMATS, Format, format_of, text_folder
from meant.data.reading import Reading

_NO_FORMAT = "files in no format that holds examples"
_TEMPLATE_MARKUP = re.compile(r"\([^()|]*+\|[^()]*+\)|(?<!\{)\{\w++\}(?!\})")

_RASA = [each for each in FORMATS if each.module_name in ("rasa_json", "rasa_yaml", "rasa_markdown")]
# In Rasa 1 and 2 a data folder could also hold exports of these.
_IN_RASA_DATA = [
    each
    for each in FORMATS
    if each in _RASA or each.module_name in ("rasa_config", "lexicon", "dialogflow", "luis")
]
_CONFIGS = ("config.yml", "config.yaml")
_PROJECT_FILES = {"domain.yml", "domain.yaml", "domain", *_CONFIGS}
_USUAL_IN_PROJECTS = {*_PROJECT_FILES, "credentials.yml", "endpoints.yml", "actions", "models", "tests"}


@dataclass(frozen=True)
class _Folder:
    files: dict[Parts, File]
    is_rasa: bool = False
    """Rasa trains on all its own files, whatever they are named, and on nothing else."""


def read_paths(paths: list[Path], reading: Reading) -> None:
    opened = [_open(path, reading) for path in paths]
    for each in opened:
        reading.files += [each] if isinstance(each, File) else each.files.values()
    for each in opened:
        if isinstance(each, _Folder):
            _read_folder(each, reading)
        elif each.name not in reading.taken:
            _read_file(each, reading)
    for example in reading.dataset.examples:
        if ("{" in example.text or "|" in example.text) and _TEMPLATE_MARKUP.search(example.text):
            reading.pass_over("template markup, which is plain text outside `templates`", example.place)


def read_export(file: File) -> Reading | None:
    """What a file or folder holds, unless it is a table or in no format that its ending allows."""
    reading = Reading()
    if file.is_folder() or (file.archive and not _is_workbook(file)):
        read_paths([Path(str(file.location))], reading)
        return reading
    found = next((each for each in _formats_for(file, FORMATS) if each.module.recognises(file)), None)
    if found is None or found.is_table:
        return None
    reading.files.append(file)
    found.module.read(file, reading)
    return reading


def _is_workbook(file: File) -> bool:
    return file.archive is not None and "[Content_Types].xml" in file.archive.namelist()


def _open(path: Path, reading: Reading) -> File | _Folder:
    with input_errors(str(path)):
        if path.is_dir():
            return _data_folder(path, reading) or _project(folder_files(path, reading), reading)
    file = File.at(path)
    if file.archive and not _is_workbook(file):
        return _project(archive_files(file.archive, file.name), reading)
    return file


def _data_folder(path: Path, reading: Reading) -> _Folder | None:
    """A project's `data` folder that the user names. Nothing outside it is opened."""
    full = path.absolute()
    beside = [name for name in _PROJECT_FILES if full.name == "data" and full.with_name(name).exists()]
    if not beside:
        return None
    files = folder_files(path, reading)
    is_rasa = _holds_rasa(files)
    for name in _CONFIGS if is_rasa else ():
        config = str(path.with_name(name)) if path.name else name
        reading.pass_over("the project's config (give its folder as DATA)", config, name in beside)
    return _Folder(files, is_rasa)


def _project(files: dict[Parts, File], reading: Reading) -> _Folder:
    """Of a project only `data/` and Rasa's config are read: the rest holds tests, results and credentials."""
    tops = {parts[0] for parts in files}
    if not ("data" in tops and tops & _PROJECT_FILES):
        return _Folder(files)
    kept = {parts: file for parts, file in files.items() if parts[0] == "data"}
    is_rasa = _holds_rasa(kept)
    for parts, file in files.items():
        if is_rasa and parts[0] in _CONFIGS and format_of(file, _formats_for(file, _IN_RASA_DATA)):
            kept[parts] = file
        elif parts[0] not in ("data", *_USUAL_IN_PROJECTS):
            reading.pass_over("files outside the project's data folder", file.name)
    return _Folder(kept, is_rasa)


def _holds_rasa(files: dict[Parts, File]) -> bool:
    return any(format_of(file, _formats_for(file, _RASA)) for file in files.values())


def _formats_for(file: File, formats: Sequence[Format]) -> list[Format]:
    return [each for each in formats if file.suffix in each.suffixes]


def _read_file(file: File, reading: Reading) -> None:
    if reader := format_of(file, FORMATS):
        reader.read(file, reading)
        reading.taken.add(file.name)
    else:
        if file.suffix in (".yml", ".yaml"):
            file.yaml  # noqa: B018 - YAML that does not parse is an error with its line
        reading.pass_over(_NO_FORMAT, file.name)


def _read_folder(folder: _Folder, reading: Reading) -> None:
    """Tables without known columns, and then plain text, are read only if nothing surer is there."""
    files, wanted = folder.files, reading.columns
    formats = _IN_RASA_DATA if folder.is_rasa else FORMATS
    splits = {} if folder.is_rasa else dict(zip(files, splits_by_name(list(files)), strict=True))
    any_format = split_texts(files)
    unclear: dict[Parts, ColumnError] = {}

    def unread() -> dict[Parts, File]:
        return {parts: file for parts, file in files.items() if file.name not in reading.taken}

    before = reading.size
    for may_guess in (False, True):
        reading.columns = replace(wanted, may_guess=may_guess)
        for parts, file in files.items():
            if file.name in reading.taken:
                continue
            if reader := format_of(file, formats if parts in any_format else _formats_for(file, formats)):
                try:
                    with reading.holding_out(splits.get(parts)):
                        reader.read(file, reading)
                    reading.taken.add(file.name)
                except ColumnError as error:
                    unclear[parts] = error
        if reading.size > before:
            break
    reading.columns = wanted
    tables = {parts: error for parts, error in unclear.items() if not isinstance(error, ShapeError)}
    if reading.size == before and not folder.is_rasa:
        if all(files[parts].suffix == ".json" for parts in tables):
            text_folder.read(unread(), reading)
        if unclear and reading.size == before and (tables or len(unread()) == len(files)):
            raise next(iter((tables or unclear).values()))
    for parts, file in unread().items():
        if folder.is_rasa:
            kind = "files in a Rasa project that hold no NLU data of Rasa's"
        else:
            kind = "files whose text and label columns are unclear" if parts in tables else _NO_FORMAT
        reading.pass_over(kind, file.name)
