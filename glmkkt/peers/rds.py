"""Read an .rds file into plain Python values. Code in it stays inert: it is never run."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Code:
    """A variable, or a call with its (name, value) arguments. Unnamed ones have the name ""."""

    name: str
    arguments: tuple[tuple[str, Any], ...] | None = None

    def __str__(self) -> str:
        if self.arguments is None:
            return self.name
        return f"{self.name}(...)" if self.name[:1].isalpha() else "an expression"


class Record(dict[str, Any]):
    """A named list, or the slots of an S4 object, with its R classes."""

    classes: tuple[str, ...] = ()


def read_rds(path: str | os.PathLike[str]) -> Any:
    """The object in the file: None, an array, a list of text, a `Record` or `Code`."""
    import rdata

    try:
        content = Path(path).read_bytes()
    except OSError as error:
        raise ValueError(f"{path} cannot be opened: {error.strerror}.") from None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            parsed = rdata.parser.parse_data(content)
            if parsed.object.info.type.name != "LIST":
                return _Converter(parsed.extra.encoding or "utf-8").value(parsed.object)
        problem = "was written by save(). Write the one fit with saveRDS(fit, file)"
    except Exception as error:  # on damaged bytes the parser can raise anything
        problem = (
            "is damaged, or is not an .rds file. Write it in R with saveRDS(fit, file). A table "
            "of coefficients is for explain, or for glmkkt check"
        )
        if "RObjectType" in str(error):
            problem = (
                "holds something that cannot be read outside R. If the fit has a family object, "
                "such as binomial(), set fit$family <- NULL before saveRDS (after cv.glmnet, "
                "fit$glmnet.fit$family <- NULL). If not, the file is damaged"
            )
    raise ValueError(f"{path} {problem}.")


@dataclass(frozen=True)
class _Converter:
    """rdata's own conversion drops classes and the values in calls, which are what we need."""

    encoding: str

    def value(self, node: Any) -> Any:
        node = node.referenced_object or node
        match node.info.type.name:
            case "NILVALUE" | "NIL":
                return None
            case "CHAR":
                from rdata.conversion import convert_char

                return convert_char(node, default_encoding=self.encoding)
            case "SYM":
                return Code(self.value(node.value))
            case "STR":
                return [self.value(cell) for cell in node.value]
            case "LGL" | "INT" | "REAL":
                shape = dict(self.pairs(node.attributes)).get("dim", -1)
                return np.asarray(node.value).reshape(shape, order="F")
            case "LANG":
                (_, function), *arguments = self.pairs(node)
                return Code(_function_name(function), tuple(arguments))
            case "VEC" | "S4":
                return self.record(node)
        return Code("a function")

    def pairs(self, node: Any) -> Iterator[tuple[str, Any]]:
        """The (name, value) cells of a linked list."""
        while node is not None and node.value is not None:
            yield str(self.value(node.tag)) if node.tag else "", self.value(node.value[0])
            node = node.value[1]

    def record(self, node: Any) -> Record:
        attributes = dict(self.pairs(node.attributes))
        if node.value is None:
            record = Record(attributes)
        else:
            names = attributes.get("names") or map(str, range(len(node.value)))
            record = Record(zip(names, map(self.value, node.value), strict=True))
        record.classes = tuple(attributes.get("class", ()))
        return record


def _function_name(function: Any) -> str:
    """The name in `f(...)` or `package::f(...)`."""
    if isinstance(function, Code) and function.name == "::" and function.arguments:
        return str(function.arguments[-1][1])
    return str(function)
