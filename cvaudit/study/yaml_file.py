"""Reads a user's YAML file with every scalar as text, and words its faults with their line."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator

from cvaudit.errors import CvauditError, suggestion

MAX_BYTES = 2_000_000
MAX_DEPTH = 20
MAX_VALUES = 200_000

KeyPath = tuple[str | int, ...]
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


class KeyFault(ValueError):
    """Raised by a validator that knows which key beneath it is at fault."""

    def __init__(self, path: KeyPath, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.path, self.cause, self.remedy = path, cause, remedy


class Settings(BaseModel):
    """A block of a user's file. A key left blank takes its default, and an unknown key is an error."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", coerce_numbers_to_str=True, allow_inf_nan=False, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, block: Any) -> Any:
        if not isinstance(block, dict):
            return block
        known = [spec.alias or name for name, spec in cls.model_fields.items()]
        for key in block:
            if key not in known:
                raise KeyFault((key,), f"'{key}' is not a known key.", suggestion(str(key), known))
        return {key: value for key, value in block.items() if value is not None}


def _as_list(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


Item = TypeVar("Item")
OneOrMore = Annotated[tuple[Item, ...], BeforeValidator(_as_list)]
SettingsType = TypeVar("SettingsType", bound=BaseModel)


@dataclass(frozen=True)
class YamlFile:
    """The exact bytes that were read, so that the trail hashes what was really used."""

    path: Path
    content: bytes
    _lines: dict[KeyPath, int] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def read(cls, path: Path | str) -> "YamlFile":
        try:
            with Path(path).open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise CvauditError(str(path), f"The file cannot be read: {cause}.", "Check the path.") from None
        if len(content) > MAX_BYTES:
            raise CvauditError(str(path), f"The file is over {MAX_BYTES:,} bytes.", "Check that it is the right file.")
        return cls(Path(path), content)

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    def parse(self, settings: type[SettingsType]) -> SettingsType:
        try:
            return settings.model_validate(self.tree())
        except ValidationError as error:
            raise self.error(_first_fault(error)) from None

    def tree(self) -> dict[str, Any]:
        """Dictionaries, lists, text and None for a blank."""
        try:
            self._refuse_deep_nesting()
            root = yaml.compose(self.content, _Loader)
        except yaml.reader.ReaderError:
            raise CvauditError(str(self.path), "The file is not UTF-8 text.", "Save it as UTF-8.") from None
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            raise CvauditError(
                f"{self.path}, line {mark.line + 1}" if mark else str(self.path),
                f"This is not valid YAML: {error.problem}.",
                "Indent with spaces, close every bracket, and put quotes around text that holds ':' or '#'.",
            ) from None
        if not isinstance(root, yaml.MappingNode):
            raise CvauditError(str(self.path), "The file holds no settings.", "Write them as 'key: value' lines.")
        self._lines.clear()
        return self._plain(root, ())

    def error(self, fault: KeyFault) -> CvauditError:
        prefixes = (fault.path[:length] for length in range(len(fault.path), 0, -1))
        line = next((f", line {self._lines[prefix]}" for prefix in prefixes if prefix in self._lines), "")
        keys = ".".join(key for key in fault.path if isinstance(key, str))
        return CvauditError(f"{self.path}{line}" + (f" ({keys})" if keys else ""), fault.cause, fault.remedy)

    def _refuse_deep_nesting(self) -> None:
        # Counted on the event stream, because building the tree recurses.
        depth = 0
        for event in yaml.parse(self.content, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise self._too_large()

    def _too_large(self) -> CvauditError:
        cause = f"The settings nest over {MAX_DEPTH} deep or hold over {MAX_VALUES:,} values."
        return CvauditError(str(self.path), cause, "Check the brackets and aliases.")

    def _plain(self, node: yaml.Node, path: KeyPath) -> Any:
        self._lines.setdefault(path, node.start_mark.line + 1)
        if len(path) > MAX_DEPTH or len(self._lines) > MAX_VALUES:
            raise self._too_large()
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.value or node.style else None
        if isinstance(node, yaml.SequenceNode):
            return [self._plain(item, (*path, index)) for index, item in enumerate(node.value)]
        block: dict[str, Any] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self.error(KeyFault(path, "A key here is not plain text.", "Put quotes around it."))
            self._lines[(*path, key.value)] = key.start_mark.line + 1
            if key.value in block:
                raise self.error(KeyFault((*path, key.value), f"'{key.value}' is given twice.", "Keep one of them."))
            block[key.value] = self._plain(value, (*path, key.value))
        return block


_EXPECTED = {
    "dict_type": "a block of 'key: value' lines",
    "model_type": "a block of 'key: value' lines",
    "tuple_type": "a list",
    "string_type": "text",
    "float_parsing": "a number, with a point for decimals and no unit",
    "float_type": "a number",
    "int_parsing": "a whole number",
    "int_type": "a whole number",
    "bool_parsing": "true or false",
    "bool_type": "true or false",
}


def _first_fault(error: ValidationError) -> KeyFault:
    detail = error.errors()[0]
    path, raised = detail["loc"], detail.get("ctx", {}).get("error")
    if isinstance(raised, KeyFault):
        return KeyFault((*path, *raised.path), raised.cause, raised.remedy)
    if detail["type"] == "missing":
        return KeyFault(path, f"'{path[-1]}' is missing.", "Add it.")
    given = f"'{detail['input'][:60]}'" if isinstance(detail["input"], str) else "This value"
    if detail["type"] in _EXPECTED:
        return KeyFault(path, f"{given} is not allowed here.", f"Write {_EXPECTED[detail['type']]}.")
    return KeyFault(path, f"{given} is not allowed here.", detail["msg"].replace("Input should", "It must") + ".")
