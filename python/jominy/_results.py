"""What the commands return."""

import json
from functools import cached_property
from os import PathLike
from typing import Any

from jominy import _core
from jominy._frames import to_frame


class Model:
    """A fitted, calibrated pipeline. Its file is the one that the command line reads and writes."""

    def __init__(self, pipeline: _core.Pipeline) -> None:
        self._pipeline = pipeline

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Model":
        """Reads a model file."""
        return cls(_core.Pipeline.load(path))

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Writes a model file. One that exists is replaced only with `force`."""
        self._pipeline.save(path, force)

    @property
    def inputs(self) -> list[str]:
        """The headers of the input columns."""
        return self._pipeline.inputs()

    @property
    def targets(self) -> list[str]:
        """The headers of the modelled properties."""
        return self._pipeline.targets()

    def __repr__(self) -> str:
        return f"<jominy.Model of {', '.join(self.targets)} from {len(self.inputs)} inputs>"


class Result:
    """A command's result. It prints as the terminal shows it, and draws its figures in a notebook.

    Each field of the command's ``--json`` output is an item, as in ``result["best"]``.
    """

    def __init__(self, outcome: _core.Outcome, polars: bool) -> None:
        self._outcome = outcome
        self._polars = polars

    @cached_property
    def data(self) -> dict[str, Any]:
        """The command's ``--json`` output."""
        return dict(json.loads(self._outcome.json()))

    @cached_property
    def frame(self) -> Any:
        """The table that ``output=`` would write, or None: a polars frame if one was given, else a pandas one."""
        columns = self._outcome.columns()
        return None if columns is None else to_frame(columns, self._polars)

    @cached_property
    def model(self) -> Model | None:
        """The model that `fit` or `run` made."""
        pipeline = self._outcome.pipeline()
        return None if pipeline is None else Model(pipeline)

    @cached_property
    def notices(self) -> list[str]:
        """What to know about the data and the result."""
        return self._outcome.notices()

    @cached_property
    def figures(self) -> dict[str, str]:
        """Each figure as SVG, by name."""
        return dict(self._outcome.figures())

    @cached_property
    def page(self) -> str:
        """The result as one offline HTML page."""
        return self._outcome.page()

    @cached_property
    def _text(self) -> str:
        return self._outcome.text()

    @cached_property
    def _html(self) -> str:
        return self._outcome.html()

    def __getitem__(self, field: str) -> Any:
        return self.data[field]

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html

    def __getstate__(self) -> dict[str, Any]:
        # The outcome itself lives in Rust, so every view of it is taken now.
        return {name: getattr(self, name) for name, view in vars(Result).items() if isinstance(view, cached_property)}
