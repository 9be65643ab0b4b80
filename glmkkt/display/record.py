"""Results as records that strict JSON can hold."""

import math
from collections.abc import Mapping
from typing import Any


def json_safe(value: Any) -> Any:
    """Lists for arrays and sets, and None for a number that is not finite, at any depth."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {key: json_safe(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_safe(item) for item in value]
    return sorted(value) if isinstance(value, set) else value
