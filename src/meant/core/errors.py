"""Errors that a user can act on. The command prints their message and exits 2."""

from importlib.util import find_spec


class MeantError(Exception):
    """Says what was found, where, and what to do."""


class DataError(MeantError, ValueError):
    """Examples or texts that cannot be read or used."""


class UsageError(MeantError, ValueError):
    """An option or setting that is not allowed."""


class ModelError(MeantError):
    """A model or encoder that cannot be fetched, opened or saved."""


class MissingExtraError(MeantError, ImportError):
    """A feature whose optional dependencies are not installed."""


_EXTRA_MODULES = {
    "llm": ("openai",),
    "mlflow": ("mlflow",),
    "neural": ("torch", "transformers"),
    "parquet": ("pyarrow",),
    "serve": ("fastapi", "uvicorn", "prometheus_client"),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in _EXTRA_MODULES[extra])


def require_extra(extra: str, feature: str) -> None:
    if not has_extra(extra):
        raise MissingExtraError(f"{feature} needs the {extra} extra. Run: {_install_command(extra)}")


def _install_command(extra: str) -> str:
    """Names the place that meant was installed from: the name alone would fetch a stranger's package."""
    import json
    from importlib.metadata import distributions

    for installed in distributions(name="meant"):
        if record := installed.read_text("direct_url.json"):
            origin = json.loads(record)
            scheme = origin["vcs_info"]["vcs"] + "+" if "vcs_info" in origin else ""
            return f'pip install "meant[{extra}] @ {scheme}{origin["url"]}"'
    return f'pip install ".[{extra}]" in a clone of meant'
