"""Training a model on keyworded documents, and scoring one."""

from indexer.training.adaptation import Training, train
from indexer.training.evaluation import Result, evaluate

__all__ = ["Result", "Training", "evaluate", "train"]
