"""The one family of errors that a user can cause. Each message gives the cause and the remedy."""


class GnnvizError(Exception):
    """Something that the user can put right. Shown as its message, without a traceback."""


class Caution(UserWarning):
    """Something that a reader must know so as not to take a score for more than it is."""


class GraphError(GnnvizError):
    """A graph can't be found, read or built."""


class RecipeError(GnnvizError):
    """A setting is invalid, or the model, task and dataset don't fit together."""


class TrainingError(GnnvizError):
    """Training could not go on."""


class ClusterError(GnnvizError):
    """The cluster can't be reached or used."""


class StoreError(GnnvizError):
    """Something stored is missing, damaged or from a newer release, or can't be written."""


class UnknownModelError(StoreError):
    """Something stored names a model that is not registered here."""

    def __init__(self, model: str, subject: str = "This run") -> None:
        super().__init__(model, subject)
        self.model, self.subject = model, subject

    def __str__(self) -> str:
        return (
            f"{self.subject} was made with the model {self.model!r:.60}, which is not known here. Upgrade gnnviz, or "
            "name the model's file in GNNVIZ_MODELS."
        )
