"""Scores a Spark DataFrame with an inferloom pipeline. See docs/spark.md."""

from .transformer import InferloomTransformer

__all__ = ["InferloomTransformer"]
