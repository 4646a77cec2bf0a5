"""The models on offer."""

from collections.abc import Sequence
from dataclasses import replace

from askdx import builtin
from askdx.errors import InputError, unknown
from askdx.model import Model
from askdx.server.refusals import FieldError


class Served:
    def __init__(self, models: Sequence[Model]) -> None:
        if not models:
            raise InputError("There is no model to serve.")
        self.models: dict[str, Model] = {}
        for model in models:
            name, count = model.name, 1
            while name in self.models:  # two agents trained on the same data share its name
                count += 1
                name = f"{model.name}-{count}"
            self.models[name] = replace(model, name=name)
            model.interview().next_question()  # refuses an agent that cannot interview
        self.default = next(iter(self.models.values()))

    def pick(self, name: str | None, language: str) -> Model:
        model = self.default if name is None else self.models.get(name)
        if model is None:
            raise FieldError("model", unknown("model", name, self.models))
        if language not in model.catalog.wording and language not in builtin.languages():
            raise FieldError("language", unknown("language", language, languages_of(model)))
        return model


def languages_of(model: Model) -> list[str]:
    return list(dict.fromkeys([*builtin.languages(), *model.catalog.wording]))
