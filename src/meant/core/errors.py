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
    "ray": ("ray", "pandas", "pyarrow"),
    "serve": ("fastapi", "uvicorn", "prometheus_client"),
}


def has_extra(extra: str) -> bool:
    return all(find_spec(module) for module in _EXTRA_MODULES[extra])


def require_extra(extra: str, feature: str) -> None:
    if not has_extra(extra):
        from meant.core.installation import install_command

        raise MissingExtraError(f"{feature} needs the {extra} extra. Run: {install_command(extra)}")
