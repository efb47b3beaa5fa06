"""Logs a comparison's runs to MLflow, each with a model that `mlflow.pyfunc.load_model` opens."""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from dataclasses import asdict
from importlib.metadata import requires
from importlib.resources import files
from pathlib import Path
from typing import Any

from meant.analysis.result import Result
from meant.core.errors import MeantError, require_extra
from meant.core.progress import log
from meant.methods.training import Recipe
from meant.runtime.model import Model

_EXPERIMENT = "meant"
_SQLITE = "sqlite:///"
_DEFAULTS = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_UV_AUTO_DETECT": "false",  # it would upload the working folder's pyproject.toml and uv.lock
    "MLFLOW_ALLOW_FILE_STORE": "true",  # a folder is used only if it is named
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",  # the usual seven take minutes to fail
}


class Tracker:
    """Opens the store at once, so that a wrong address shows before any training."""

    def __init__(self, uri: str) -> None:
        require_extra("mlflow", "Logging to MLflow")
        self._uri = uri
        name = os.environ.get("MLFLOW_EXPERIMENT_NAME", _EXPERIMENT)
        try:
            with self._mlflow() as mlflow:
                found = mlflow.get_experiment_by_name(name)
                self._experiment = (
                    found.experiment_id if found else mlflow.create_experiment(name, self._files())
                )
        except Exception as error:  # each kind of store has errors of its own
            raise MeantError(
                f"Cannot use the MLflow store: {error!s:.300}. Give a server's URL, or sqlite:///mlflow.db."
            ) from error
        if found and found.lifecycle_stage == "deleted":
            raise MeantError(
                f"The MLflow experiment {name!r} is deleted, and takes no runs. Restore it, or name another "
                "in MLFLOW_EXPERIMENT_NAME."
            )

    def record(self, recipe: Recipe, result: Result, model: Model, folder: Path) -> None:
        try:
            with (
                self._mlflow() as mlflow,
                mlflow.start_run(
                    experiment_id=self._experiment, run_name=result.method, nested=bool(mlflow.active_run())
                ) as run,
            ):
                chosen = {
                    "encoder": model.summary.encoder,
                    "reject": model.decider.reject,
                    "seed": recipe.seed,
                }
                mlflow.log_params({**asdict(recipe.settings), **chosen, "method": recipe.method.name})
                now = int(time.time() * 1000)
                metrics = [
                    mlflow.entities.Metric(name, value, now, step)
                    for name, value, step in _metrics(result, model)
                ]
                mlflow.MlflowClient().log_batch(run.info.run_id, metrics)
                # Examples in plain text stay on this machine: others may read a tracking server.
                private = model.predictor.saving_notice()
                kept = "without its model, which holds examples" if private else _log_model(mlflow, folder)
            log.info("Logged %s to MLflow, %s", result.method, kept)
        except Exception as error:  # the figures are still worth having
            log.warning("Could not log %s to MLflow: %.300s", result.method, error)

    @contextmanager
    def _mlflow(self) -> Iterator[Any]:
        """MLflow prints links on standard output, and keeps its settings in globals that are the caller's."""
        with _by_default(_DEFAULTS), redirect_stdout(sys.stderr):
            import mlflow

            earlier = mlflow.get_tracking_uri() if mlflow.is_tracking_uri_set() else None
            mlflow.set_tracking_uri(self._uri)
            try:
                yield mlflow
            finally:
                mlflow.set_tracking_uri(earlier)  # None unsets it

    def _files(self) -> str | None:
        """Models lie beside an SQLite file, not wherever the command happened to run."""
        if not self._uri.startswith(_SQLITE):
            return None
        return (Path(self._uri.removeprefix(_SQLITE)).resolve().parent / "mlartifacts").as_uri()


@contextmanager
def _by_default(variables: Mapping[str, str]) -> Iterator[None]:
    unset = {name: value for name, value in variables.items() if name not in os.environ}
    os.environ.update(unset)
    try:
        yield
    finally:
        for name in unset:
            del os.environ[name]


def _log_model(mlflow: Any, folder: Path) -> str:
    """meant is on no package index, so the model carries its source and names what that needs."""
    logged = mlflow.pyfunc.log_model(
        name="model",
        loader_module="meant.analysis.pyfunc",
        data_path=str(folder),
        code_paths=[str(files("meant"))],
        pip_requirements=[each for each in requires("meant") or () if "extra ==" not in each],
    )
    return f"with its model as {logged.model_uri}"


def _metrics(result: Result, model: Model) -> Iterator[tuple[str, float, int]]:
    for name, value in asdict(result).items():
        if isinstance(value, int | float):
            yield name, value, 0
    for name, (low, high) in result.intervals.items():
        yield f"{name}_low", low, 0
        yield f"{name}_high", high, 0
    for name, curve in model.summary.curves.items():
        for epoch, value in enumerate(curve, 1):
            yield f"training/{name}", value, epoch
